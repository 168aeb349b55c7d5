"""NVRTC, libnvvm and nvJitLink through ctypes. The argument names the case, which may write module.bin."""

import ctypes
import sys
from pathlib import Path
from typing import Any

nvrtc = ctypes.CDLL("libnvrtc.so.13")
nvvm = ctypes.CDLL("libnvvm.so.4")
linker = ctypes.CDLL("libnvJitLink.so.13")

CALLER = b"""
declare i32 @triple(i32)
declare float @__nv_sqrtf(float)
define void @ask(i32* %out) {
  %root = call float @__nv_sqrtf(float 49.0)
  %whole = fptosi float %root to i32
  br label %later
later:
  %late = alloca i32, i32 2
  %index = and i32 %whole, 1
  %slot = getelementptr i32, i32* %late, i32 %index
  store i32 %whole, i32* %slot
  %kept = load i32, i32* %slot
  %value = call i32 @triple(i32 %kept)
  store i32 %value, i32* %out
  ret void
}
!nvvm.annotations = !{!0}
!0 = !{void (i32*)* @ask, !"kernel", i32 1}
"""


def strings(*words: bytes) -> Any:
    return (ctypes.c_char_p * len(words))(*words)


def fetch(library: ctypes.CDLL, function: str, handle: ctypes.c_void_p) -> bytes:
    size = ctypes.c_size_t()
    assert getattr(library, function + "Size")(handle, ctypes.byref(size)) == 0
    buffer = ctypes.create_string_buffer(size.value)
    assert getattr(library, function)(handle, buffer) == 0
    return buffer.value


def compile_source(source: bytes, *options: bytes, names: tuple[bytes, ...] = ()) -> bytes:
    program, lowered = ctypes.c_void_p(), ctypes.c_char_p()
    headers = strings(b"enum { BASE = 40 };"), strings(b"../parts/base.h")
    assert nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, b"given name.cu", 1, *headers) == 0
    for name in names:
        assert nvrtc.nvrtcAddNameExpression(program, name) == 0
    status = nvrtc.nvrtcCompileProgram(program, len(options), strings(*options))
    if status:
        print(status, fetch(nvrtc, "nvrtcGetProgramLog", program).decode())
    for name in names:
        assert nvrtc.nvrtcGetLoweredName(program, name, ctypes.byref(lowered)) == 0 and lowered.value
        print(lowered.value.decode())
    return fetch(nvrtc, "nvrtcGetPTX", program)


def compile_ir(text: bytes) -> bytes:
    program = ctypes.c_void_p()
    assert nvvm.nvvmCreateProgram(ctypes.byref(program)) == 0
    assert nvvm.nvvmAddModuleToProgram(program, text, ctypes.c_size_t(len(text)), None) == 0
    status = nvvm.nvvmCompileProgram(program, 1, strings(b"-arch=compute_90"))
    if status:
        print(status, fetch(nvvm, "nvvmGetProgramLog", program).decode())
    return fetch(nvvm, "nvvmGetCompiledResult", program)


def link(*parts: bytes) -> bytes:
    handle = ctypes.c_void_p()
    assert linker.nvJitLinkCreate(ctypes.byref(handle), 1, strings(b"-arch=sm_90")) == 0
    for part in parts:
        assert linker.nvJitLinkAddData(handle, 10, part, ctypes.c_size_t(len(part)), b"part") == 0
    if linker.nvJitLinkComplete(handle):
        print(fetch(linker, "nvJitLinkGetErrorLog", handle).decode())
    return fetch(linker, "nvJitLinkGetLinkedCubin", handle)


def options() -> bytes:
    source = b"""
    #include "../parts/base.h"
    typedef unsigned long long uint64_t;
    typedef long long int64_t;
    namespace space { __device__ int variable = 2; }
    int plain(int a, int b) { return a + b; }
    template <class T> __global__ void fill(T *out) {
        out[0] = plain(PAIR) + BASE + space::variable, out[1] = __CUDA_ARCH__, out[2] = sizeof(uint64_t);
    }"""
    words = b"-DPAIR=100,200", b"--gpu-architecture=compute_80", b"-default-device", b"--std", b"c++14"
    return compile_source(source, *words, names=(b"fill<int>", b"&space::variable"))


def header_on_disk() -> bytes:
    return compile_source(b'#include "beside.h"\nextern "C" __global__ void ask(int *out) { *out = BESIDE; }')


def print_count(module: bytes) -> bytes:
    """Reads the variable as the host's own memory, which it must be if it is managed."""
    driver = ctypes.CDLL("libcuda.so.1")
    context, loaded, address = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
    assert driver.cuInit(0) == 0 and driver.cuCtxCreate_v2(ctypes.byref(context), 0, 0) == 0
    assert driver.cuModuleLoadData(ctypes.byref(loaded), module) == 0
    assert driver.cuModuleGetGlobal_v2(ctypes.byref(address), None, loaded, b"count") == 0
    print(ctypes.cast(address, ctypes.POINTER(ctypes.c_int))[0])
    return module


def managed() -> bytes:
    text = b"""
    @count = addrspace(1) global i32 10
    !nvvm.annotations = !{!0}
    !0 = !{i32 addrspace(1)* @count, !"managed", i32 1}"""
    return print_count(compile_ir(text))


def static() -> bytes:
    return print_count(compile_source(b"static __managed__ int count = 12; __global__ void f() { count++; }"))


def mixed() -> bytes:
    source = b'__device__ int factor = 3; extern "C" __device__ int triple(int x) { return factor * x; }'
    return link(compile_ir(CALLER), compile_source(source, b"-rdc=true"))


def with_ptx() -> bytes:
    """As Numba calls it: the result comes back through a pointer, which to PTX is an integer."""
    caller = CALLER.replace(b"@triple(i32)", b"@triple(i32*, i32)").replace(
        b"%value = call i32 @triple(i32 %kept)",
        b"call i32 @triple(i32* %slot, i32 %kept)\n%value = load i32, i32* %slot",
    )
    callee = b""".version 7.0
    .target sm_75
    .address_size 64
    .visible .func (.param .b32 status) triple(.param .b64 out, .param .b32 x) {
        .reg .b32 %x; .reg .b64 %out;
        ld.param.u64 %out, [out]; ld.param.u32 %x, [x]; mul.lo.u32 %x, %x, 3;
        st.u32 [%out], %x; st.param.b32 [status], 0; ret;
    }"""
    return link(compile_ir(caller), callee)


def refusals() -> bytes:
    compile_source(b"__global__ void f() {\n    absent();\n}")
    compile_source(b"", b"--no-such-option")
    compile_ir(b"define void @f( {")
    return link(compile_ir(CALLER))


Path("module.bin").write_bytes(globals()[sys.argv[1]]())
