"""Sharing memory with other libraries. Those besides NumPy are used if they are installed."""

import ctypes
import gc
import weakref

import crosswarp as cw
import numpy as np
import pytest

TWICE = """
kernel void twice(device T* data, uint i [[thread_position_in_grid]]) {
  data[i] += data[i];
}
kernel void copy(const device T* from, device T* to, uint i [[thread_position_in_grid]]) {
  to[i] = from[i];
}"""


def program(device, element="float"):
    return device.compile(TWICE, "metal", defines={"T": element})


class Foreign:
    """Another library's array, as far as we can tell."""

    def __init__(self, array, place=(1, 0)):
        self.array, self.place, self.asked = array, place, []

    def __dlpack_device__(self):
        return self.place

    def __dlpack__(self, stream=None):
        self.asked.append(stream)
        return self.array.__dlpack__()


class Managed(ctypes.Structure):
    """DLManagedTensorVersioned, as DLPack's header has it."""

    _fields_ = (
        *[(name, ctypes.c_uint32) for name in ("major", "minor")],
        *[(name, ctypes.c_uint64) for name in ("context", "deleter", "flags", "data")],
        *[(name, ctypes.c_int32) for name in ("device_type", "device_id", "ndim")],
        *[("code", ctypes.c_uint8), ("bits", ctypes.c_uint8), ("lanes", ctypes.c_uint16)],
        *[(name, ctypes.POINTER(ctypes.c_int64)) for name in ("shape", "strides")],
        ("byte_offset", ctypes.c_uint64),
    )


def inside(capsule):
    get = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    return Managed.from_address(
        get(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor_versioned")
    )


class Edited(Foreign):
    """A producer of DLPack 1, whose capsule is ours with some fields changed."""

    def __init__(self, buffer, place=(1, 0), **fields):
        super().__init__(buffer, place)
        self.fields = fields

    def __dlpack__(self, *, stream=None, max_version=None):
        self.asked.append(stream)
        capsule = self.array.__dlpack__(max_version=max_version)
        for name, value in self.fields.items():
            setattr(inside(capsule), name, value)
        return capsule


def test_a_foreign_array_is_updated_in_place(device):
    array = np.arange(8, dtype="f4")
    program(device).kernel("twice")(Foreign(array), global_size=8)
    program(device).kernel("twice")(Foreign(array[1::2]), global_size=4)
    assert array.tolist() == [0, 4, 4, 12, 8, 20, 12, 28]


def test_on_the_cpu_nothing_is_copied(cpu):
    where = cpu.compile("kernel void k(global ulong* p) { *p = (ulong)p; }", "opencl").kernel()
    array = np.zeros(1, "u8")
    for form in array, Foreign(array), cw.from_dlpack(Foreign(array)):
        array[0] = 0
        where(form, global_size=1)
        assert array[0] == array.ctypes.data
    buffer = cpu.zeros((2, 3), "u8")
    view = np.from_dlpack(buffer[1])
    where(buffer[1], global_size=1)
    assert (view.shape, view[0]) == ((3,), view.ctypes.data)


@pytest.mark.parametrize("dtype", ["i1", "u2", "i8", "f2", "f8", "c8"])
def test_types_go_both_ways(cpu, dtype):
    array = np.arange(6).reshape(2, 3).astype(dtype)
    back = np.from_dlpack(cw.from_dlpack(Foreign(array)))
    assert (back.dtype, back.ctypes.data) == (array.dtype, array.ctypes.data)
    assert back.tolist() == array.tolist()


def test_memory_lives_as_long_as_a_user_of_it():
    array = np.arange(4, dtype="f4")
    alive = weakref.ref(array)
    buffer = cw.from_dlpack(Foreign(array))
    view, unused = np.from_dlpack(buffer[2:]), buffer.__dlpack__(max_version=(1, 0))
    del array, buffer
    gc.collect()
    assert view.tolist() == [2, 3]
    del view
    assert alive() is not None
    del unused
    assert alive() is None


def test_a_versioned_capsule(device):
    buffer = device.array(np.ones((2, 3), "u2").view(cw.bfloat16))
    capsule = buffer.__dlpack__(max_version=(1, 3), dl_device=(1, 0), copy=True)
    t = inside(capsule)
    assert (t.major, t.flags, t.device_type, t.code, t.bits, t.lanes) == (1, 2, 1, 4, 16, 1)
    assert (t.shape[: t.ndim], t.strides[: t.ndim]) == ([2, 3], [3, 1])
    assert (ctypes.c_uint16 * 6).from_address(t.data)[:] == [1] * 6
    if device.name != "cpu":
        with pytest.raises(BufferError, match="cannot be shared there"):
            buffer.__dlpack__(dl_device=(1, 0), copy=False)


def test_what_a_producer_says_is_heeded(cpu):
    twice = program(cpu).kernel("twice")
    buffer = cpu.array([1, 2, 3], "f4")
    twice(Edited(buffer[:2], byte_offset=4), global_size=2)
    for producer, kind, message in [
        (Edited(buffer, flags=1), ValueError, "read-only"),
        (Edited(buffer, major=2), BufferError, "DLPack 2"),
        (Edited(buffer, lanes=4), TypeError, "no kernel has its type"),
        (Edited(buffer, place=(8, 0)), TypeError, "neither in the host's memory nor in CUDA's"),
    ]:
        with pytest.raises(kind, match=message):
            twice(producer, global_size=1)
    assert buffer.read().tolist() == [1, 4, 6]
    with pytest.raises(ValueError, match="read-only"):
        cw.from_dlpack(Edited(buffer, flags=1)).write(0)
    with pytest.raises(BufferError, match="contiguous"):
        cw.from_dlpack(np.zeros(4)[::2])


def test_a_cuda_array_is_asked_for_the_default_stream_and_not_read_by_the_host(cpu):
    producer = Edited(cpu.zeros(1, "f4"), place=(2, 3), device_type=2, device_id=3, data=256)
    with pytest.raises(ValueError, match="on CUDA's GPU 3, and the kernel on cpu"):
        program(cpu).kernel("twice")(producer, global_size=1)
    assert producer.asked == [1]


def test_pytorch_on_the_host(device):
    torch = pytest.importorskip("torch", reason="PyTorch is not installed")
    tensor = torch.arange(6, dtype=torch.bfloat16).reshape(2, 3)
    program(device, "bfloat").kernel("twice")(tensor.T, global_size=6)
    assert tensor.tolist() == [[0, 2, 4], [6, 8, 10]]
    assert torch.from_dlpack(cw.from_dlpack(tensor)).data_ptr() == tensor.data_ptr()


def test_jax_arrays_are_only_read(cpu):
    jax = pytest.importorskip("jax", reason="JAX is not installed")
    array, out = jax.device_put(np.arange(4, dtype="f4"), jax.devices("cpu")[0]), cpu.empty(4, "f4")
    program(cpu).kernel("copy")(array, out, global_size=4)
    assert jax.dlpack.from_dlpack(out).tolist() == [0, 1, 2, 3]
    with pytest.raises(ValueError, match="read-only"):
        program(cpu).kernel("twice")(array, global_size=4)


@pytest.fixture
def gpu():
    found = [device for device in cw.devices() if device.name.startswith("cuda")]
    return found[0] if found else pytest.skip("there is no NVIDIA GPU")


def address_kernel(gpu, name="own"):
    source = """kernel void own(global long* p) { *p = (long)p; }
                kernel void of(global const float* array, global long* p) { *p = (long)array; }"""
    return gpu.compile(source, "opencl").kernel(name)


def test_a_metal_kernel_updates_a_pytorch_cuda_tensor_in_place(gpu):
    torch = pytest.importorskip("torch", reason="PyTorch is not installed")
    if not torch.cuda.is_available():
        pytest.skip("this PyTorch has no CUDA")
    twice, count = program(gpu).kernel("twice"), 1 << 20
    address_kernel(gpu)(address := torch.zeros(1, dtype=torch.int64, device="cuda"), global_size=1)
    assert address.item() == address.data_ptr()
    twice(torch.ones(count, device="cuda"), global_size=count)  # Compiling would hide a lost order.

    for stream in torch.cuda.default_stream(), torch.cuda.Stream():
        for form in lambda tensor: tensor, cw.from_dlpack:
            with torch.cuda.stream(stream):
                tensor = torch.zeros(count, device="cuda")
                given = form(tensor)
                torch.cuda._sleep(100_000_000)
                tensor += 3
                twice(given, global_size=count)
                assert (tensor + 1 == 7).all().item()

    buffer = gpu.array([1, 2], "f4")
    shared = torch.from_dlpack(buffer)
    torch.cuda._sleep(100_000_000)
    shared += 1
    twice(buffer, global_size=2)
    assert shared.tolist() == [4, 6]
    with pytest.raises(ValueError, match="contiguous"):
        twice(tensor[::2], global_size=1)


def test_a_cuda_buffer_is_shared_with_itself(gpu):
    buffer = gpu.array([1, 2, 3], "f4")
    program(gpu).kernel("twice")(
        Edited(buffer[1:], gpu.array([0]).__dlpack_device__()), global_size=2
    )
    assert buffer.read().tolist() == [1, 4, 6]


def test_a_metal_kernel_updates_a_cupy_array_in_place(gpu):
    cupy = pytest.importorskip("cupy", reason="CuPy is not installed")
    address_kernel(gpu)(address := cupy.zeros(1, "i8"), global_size=1)
    assert address.item() == address.data.ptr
    for stream in cupy.cuda.Stream.null, cupy.cuda.Stream(non_blocking=True):
        with stream:
            array = cupy.arange(4, dtype="f4")
            program(gpu).kernel("twice")(array, global_size=4)
            assert array.tolist() == [0, 2, 4, 6]
    assert cupy.from_dlpack(cw.from_dlpack(array)).data.ptr == array.data.ptr


def test_a_metal_kernel_reads_a_jax_cuda_array_in_place(gpu):
    """JAX's arrays are immutable, so a result is a buffer that JAX then shares."""
    jax = pytest.importorskip("jax", reason="JAX is not installed")
    if jax.default_backend() != "gpu":
        pytest.skip("this JAX has no CUDA")
    array, out = jax.numpy.arange(4, dtype="f4") + 1, gpu.empty(4, "f4")
    address_kernel(gpu, "of")(array, address := gpu.zeros(1, "i8"), global_size=1)
    assert address.read()[0] == array.unsafe_buffer_pointer()
    program(gpu).kernel("copy")(array, out, global_size=4)
    assert jax.dlpack.from_dlpack(out).tolist() == [1, 2, 3, 4]
    with pytest.raises(ValueError, match="read-only"):
        program(gpu).kernel("twice")(array, global_size=4)
