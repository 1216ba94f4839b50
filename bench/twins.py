"""Times ten OpenCL kernels and their twins. Usage: twins.py FILE [DEVICE [CROSSWARP]]."""

import re
import statistics
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
N = 1 << 20
LINE = f"--global {N} --local 256"
PLANE = "--global 1024,1024 --local 16,16"
IN, OUT = f"f32[{N}]:rand", f"f32[{N}]"
LAUNCHES = {
    "saxpy": f"{LINE} x={IN} y={IN} out={OUT} a=2 n={N}",
    "black_scholes": f"{LINE} price={IN} strike={IN} years={IN} call={OUT} put={OUT} rate=0.02"
    " volatility=0.3",
    "convolution": f"{PLANE} in={IN} weights=f32[25]:rand out={OUT} width=1024 height=1024"
    " radius=2",
    "jacobi_2d": f"{PLANE} in={IN} out={OUT} width=1024 height=1024",
    "mandelbrot": f"{PLANE} out=i32[{N}] width=1024 step=0.0025 limit=32",
    "matmul_tiled": f"--global 256,256 --local 16,16 a={IN} b={IN} c={OUT} n=256",
    "reduce_sum": f"{LINE} in=u32[{N}]:rand sums=u32[4096] partial=local[1024]",
    "transpose": f"{PLANE} in={IN} out={OUT} width=1024 height=1024",
    "histogram": f"--global 4096 --local 256 data=u8[{N}]:rand bins=u32[256] n={N}",
    "scan_doubling": f"{LINE} in=u32[{N}]:rand out=u32[{N}] temp=local[1024]",
}


def least_time(crosswarp: str, device: str, file: Path, kernel: str) -> float:
    command = [crosswarp, "run", str(file), "--kernel", kernel, "--device", device]
    command += ["--repeat", "300", *LAUNCHES[kernel].split()]
    log = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    return float(re.findall(r"min ([\d.]+) ms", log)[0])


def main(
    file: str, device: str = "cpu", crosswarp: str = str(HERE.parent / "build/bin/crosswarp")
) -> None:
    ratios = []
    for kernel in LAUNCHES:
        opencl = least_time(crosswarp, device, HERE / f"kernels/{kernel}.cl", kernel)
        twin = least_time(crosswarp, device, Path(file), kernel)
        ratios.append(twin / opencl)
        print(f"{kernel:14} OpenCL {opencl:8.4f} ms  twin {twin:8.4f} ms  {ratios[-1]:.2f}")
    print(f"The twins take {statistics.geometric_mean(ratios):.2f} times as long (geometric mean)")


if __name__ == "__main__":
    main(*sys.argv[1:])
