from pathlib import Path

from harness import CROSSWARP, call

SOURCE = """kernel void k(global int* data, int scale) {
  local int tile[8];
  int x = data[get_global_id(0)] * scale;
  float2 pair = (float2)(x, 0.5f);
  tile[get_local_id(0)] = x;
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_global_id(0)] = tile[7 - get_local_id(0)];
}
"""


def test_gdb_stops_at_a_line_and_shows_variables_and_ids():
    Path("k.cl").write_text(SOURCE)
    steps = ["set breakpoint pending on", "break k.cl:7 if global_id[0] == 11", "run"]
    steps += [f"print {name}" for name in ("x", "scale", "pair", "tile", "local_id", "group_id")]
    program = [CROSSWARP, "run", "-g", "k.cl", "--device", "cpu", "--global", "16", "--local", "8"]
    commands = [word for step in steps for word in ("-ex", step)]
    output = call(
        "gdb", "-nx", "-batch", *commands, "--args", *program, "data=i32[16]:iota", "scale=2"
    ).stdout
    assert [line.split(" = ")[1] for line in output.splitlines() if line.startswith("$")] == [
        *("22", "2", "{22, 0.5}", "{16, 18, 20, 22, 24, 26, 28, 30}", "{3, 0, 0}", "{1, 0, 0}")
    ]
