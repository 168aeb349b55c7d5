"""What `assay debug` adds to gdb: the ids of work-items, the command `work-item`, and tidy backtraces.

A kernel's outermost frame has a `struct debug_item` (abi/debug.h). Work-items that wait for each other have
a fiber each, and a backtrace goes on from a fiber to its `caller` (engine/exec/fiber.h). That is usually the
host's thread. To show another work-item, it is made that one's fiber, and the frames before it are hidden.
No register changes, so the program goes on as if nothing had been looked at.
"""

from __future__ import annotations

import os
import re
import struct
from collections.abc import Iterator
from typing import Any

import gdb  # type: ignore[import-untyped,import-not-found,unused-ignore]

ITEM = "assay_item"
LIBRARIES = os.path.dirname(os.path.realpath(__file__))
FIBER_EXITED = 4
TRAP_INSTRUCTION = 0xCC
CUDA_NAMES = {
    "threadIdx": "local_id",
    "blockIdx": "group_id",
    "blockDim": "local_size",
    "gridDim": "num_groups",
}
OPENCL_NAMES = [
    "local_id",
    "group_id",
    "local_size",
    "num_groups",
    "global_id",
    "global_size",
    "global_offset",
]

Triple = tuple[int, ...]


def read(address: int, layout: str) -> Triple:
    return struct.unpack(layout, gdb.selected_inferior().read_memory(address, struct.calcsize(layout)))


def write_word(address: int, word: int) -> None:
    gdb.selected_inferior().write_memory(address, struct.pack("Q", word))


def flatten(index: Triple, size: Triple) -> int:
    return (index[2] * size[1] + index[1]) * size[0] + index[0]


class Item:
    """A work-item that has begun, and has not ended."""

    def __init__(self, frame: Any, variable: Any) -> None:
        self.frame = frame
        self.variable = variable
        words = read(int(variable.address), "12I15Q")
        self.ids = {name: words[3 * i : 3 * i + 3] for i, name in enumerate(OPENCL_NAMES)}
        self.dimensions, self.fibers, self.fiber_count, self.fiber_size, self.states, self.caller_offset = (
            words[21:]
        )
        self.number = flatten(self.ids["local_id"], self.ids["local_size"])
        self.is_opencl = frame.language() == "opencl"

    def caller_field(self) -> int:
        return (
            self.fibers + self.fiber_size * (self.number if self.fiber_count > 1 else 0) + self.caller_offset
        )

    def sees_ended(self, number: int) -> bool:
        """Whether that work-item of its group has ended."""
        if self.fiber_count == 1:
            return number < self.number
        return read(self.states + number, "B")[0] == FIBER_EXITED

    def __str__(self) -> str:
        if self.is_opencl:
            return f"work-item {self.ids['global_id']}"
        return f"thread {self.ids['local_id']} of block {self.ids['group_id']}"


def frames_from(frame: Any) -> Iterator[Any]:
    while frame is not None:
        yield frame
        frame = frame.older()


def item_in(frame: Any) -> Item | None:
    if frame.type() != gdb.NORMAL_FRAME:
        return None
    try:
        return Item(frame, frame.read_var(ITEM))
    except (ValueError, RuntimeError):
        return None


def item_around(frame: Any) -> Item | None:
    """The work-item that this frame is part of, or that has called it."""
    return next(filter(None, map(item_in, frames_from(frame))), None)


def selected_item() -> Item:
    item = item_around(gdb.selected_frame())
    if item is None:
        raise gdb.GdbError("The selected frame is in no kernel.")
    return item


def is_assays(frame: Any) -> bool:
    library = gdb.solib_name(frame.pc())
    return library is not None and os.path.realpath(library).startswith(LIBRARIES + os.sep)


def select_first_of_users(frame: Any) -> None:
    for candidate in frames_from(frame):
        if not is_assays(candidate):
            candidate.select()
            return


# ---- Ids ----


class Coordinate(gdb.Function):  # type: ignore[misc,unused-ignore]
    """One of CUDA's built-in variables, by name."""

    def invoke(self, name: Any) -> Any:
        frame = gdb.selected_frame()
        try:
            return frame.read_var(name.string())  # host code often has a `blockDim` of its own
        except (ValueError, RuntimeError):
            return selected_item().variable[CUDA_NAMES[name.string()]]


class Query(gdb.Function):  # type: ignore[misc,unused-ignore]
    """One of OpenCL's work-item functions, by name and dimension."""

    def invoke(self, name: Any, dimension: Any) -> int:
        if not 0 <= int(dimension) < 3:
            raise gdb.GdbError("A dimension is 0, 1 or 2.")
        return selected_item().ids[name.string()][int(dimension)]


# ---- Looking at a work-item that waits ----


class Detour:
    """The one `caller` that has been changed, if any."""

    def __init__(self) -> None:
        self.field = 0
        self.original = 0

    def begin(self, running: Item, number: int) -> None:
        self.field = running.caller_field()
        (self.original,) = read(self.field, "Q")
        write_word(self.field, running.fibers + running.fiber_size * number)
        gdb.invalidate_cached_frames()

    def end(self, _event: Any = None) -> None:
        if self.field and gdb.selected_inferior().pid:
            write_word(self.field, self.original)
        self.field = 0


class Backtrace:
    """Leaves out assay's own frames, and on a detour those of the work-item that is running."""

    name = "assay"
    priority = 100
    enabled = True

    def filter(self, frames: Iterator[Any]) -> Iterator[Any]:
        running = item_around(gdb.newest_frame()) if detour.field else None
        hidden = running.frame.level() if running else -1
        for decorator in frames:
            frame = decorator.inferior_frame()
            if frame.level() > hidden and (frame.level() == 0 or not is_assays(frame)):
                yield decorator


def show_waiting(running: Item, number: int) -> bool:
    if running.fiber_count == 1 or running.sees_ended(number):
        return False
    detour.begin(running, number)
    own = item_around(gdb.newest_frame())
    beyond = own.frame.older() if own else None
    other = item_around(beyond)
    if other and other.number == number:
        select_first_of_users(beyond)
        return True
    detour.end()
    gdb.invalidate_cached_frames()
    return False


# ---- Running on to a work-item that has yet to come ----


class Arrival(gdb.Breakpoint):  # type: ignore[misc,unused-ignore]
    """Stops when the wanted work-item comes to a place."""

    def __init__(self, place: str, group: Triple, local: Triple) -> None:
        super().__init__(place, internal=True)
        self.silent = True
        self.wanted = (group, local)

    def stop(self) -> bool:
        item = item_around(gdb.newest_frame())
        return item is not None and (item.ids["group_id"], item.ids["local_id"]) == self.wanted


def run_to(group: Triple, local: Triple) -> None:
    """Stops it on the present line or, if it never comes there, as it ends."""
    select_first_of_users(gdb.newest_frame())
    line, kernel = gdb.selected_frame().find_sal(), selected_item().frame
    block = kernel.block()
    while block.function is None:
        block = block.superblock
    code = kernel.architecture().disassemble(block.start, block.end - 1)
    places = [f"*{each['addr']}" for each in code if each["asm"].startswith("ret")]
    places.append(f"-source '{line.symtab.filename}' -line {line.line}")
    others = [point for point in gdb.breakpoints() if point.enabled]
    arrivals = [Arrival(place, group, local) for place in places]
    try:
        for point in others:
            point.enabled = False
        gdb.execute("continue")
    finally:
        for point in arrivals:
            point.delete()
        for point in others:
            if point.is_valid():
                point.enabled = True


def parse_triple(text: str) -> Triple:
    numbers = [int(gdb.parse_and_eval(part)) for part in text.strip().strip("()").split(",")]
    if len(numbers) > 3:
        raise gdb.GdbError("An id has at most three numbers.")
    return (*numbers, 0, 0)[:3]


def parse_wanted(text: str, item: Item) -> tuple[Triple, Triple]:
    """Gives its group, and its place in that."""
    ids = item.ids
    words = re.split(r"\b(thread|local|block|group)\b", text)
    named = {key: parse_triple(value) for key, value in zip(words[1::2], words[2::2], strict=True)}
    group = named.get("block", named.get("group", ids["group_id"]))
    local = named.get("thread", named.get("local", ids["local_id"]))
    if words[0].strip():
        local = parse_triple(words[0])
    if item.is_opencl and not named:
        # The last group may be smaller than the rest, so their size is worked out from its start.
        offset, size = ids["global_offset"], list(ids["local_size"])
        for d in range(3):
            if ids["group_id"][d]:
                size[d] = (ids["global_id"][d] - ids["local_id"][d] - offset[d]) // ids["group_id"][d]
        if any(not 0 <= local[d] - offset[d] < ids["global_size"][d] for d in range(3)):
            raise gdb.GdbError(f"The launch has no such work-item: its size is {ids['global_size']}.")
        group, local = zip(*(divmod(local[d] - offset[d], size[d]) for d in range(3)), strict=True)
    elif any(
        not (0 <= group[d] < ids["num_groups"][d] and 0 <= local[d] < ids["local_size"][d]) for d in range(3)
    ):
        raise gdb.GdbError(f"The launch has {ids['num_groups']} groups of {ids['local_size']}.")
    return group, local


class WorkItem(gdb.Command):  # type: ignore[misc,unused-ignore]
    """Name the selected work-item, or switch to another.
    Usage: work-item [X[,Y[,Z]]] [thread X[,Y[,Z]]] [block X[,Y[,Z]]]

    A bare id is the global id in OpenCL, and threadIdx in CUDA. `local` and `group` are the same as `thread`
    and `block`. One that waits, as at a barrier, is shown where it is. For one that has yet to begin, the
    program runs on until that reaches the present line."""

    def invoke(self, argument: str, from_tty: bool) -> None:
        self.dont_repeat()
        if argument.strip():
            self.switch(*parse_wanted(argument, selected_item()))
        item = item_around(gdb.selected_frame()) if gdb.selected_inferior().pid else None
        if item is None:
            raise gdb.GdbError("The selected frame is in no kernel.")
        print(f"[In {item}]")
        gdb.execute("frame")

    def switch(self, group: Triple, local: Triple) -> None:
        detour.end()
        gdb.invalidate_cached_frames()
        select_first_of_users(gdb.newest_frame())
        running = selected_item()
        ids = running.ids
        own = (flatten(ids["group_id"], ids["num_groups"]), running.number)
        wanted = (flatten(group, ids["num_groups"]), flatten(local, ids["local_size"]))
        if wanted == own or (wanted[0] == own[0] and show_waiting(running, wanted[1])):
            return
        if wanted < own or (wanted[0] == own[0] and running.sees_ended(wanted[1])):
            raise gdb.GdbError(
                "That work-item has ended. Give a breakpoint a condition on its id, and run again."
            )
        run_to(group, local)


# ---- Stops ----


def on_stop(event: Any) -> None:
    if detour.field:
        detour.end()
        gdb.invalidate_cached_frames()
    frame = gdb.newest_frame()
    points = getattr(event, "breakpoints", [])
    is_signal = isinstance(event, gdb.SignalEvent)
    is_error = not points and not is_signal and read(frame.pc() - 1, "B")[0] == TRAP_INSTRUCTION
    if (is_error or is_signal) and is_assays(frame):
        select_first_of_users(frame)
        gdb.execute("frame")
    is_news = is_error or is_signal or any(point.visible for point in points)
    item = item_around(gdb.selected_frame()) if is_news else None
    if item:
        print(f"[In {item}]")


class FaultSwitch(gdb.Breakpoint):  # type: ignore[misc,unused-ignore]
    """Changes whether gdb stops at SIGSEGV, by which assay watches host code (host/signals.c)."""

    def __init__(self, function: str, actions: str) -> None:
        super().__init__(function, internal=True)
        self.actions = actions

    def stop(self) -> bool:
        gdb.execute(f"handle SIGSEGV {self.actions}", to_string=True)
        return False


def on_library(event: gdb.NewObjFileEvent) -> None:
    name = os.path.basename(os.path.realpath(event.new_objfile.filename or ""))
    if name in ("libassay-cuda.so", "libassay-opencl.so"):
        gdb.events.new_objfile.disconnect(on_library)
        FaultSwitch("assay_faults_are_taken", "noprint")
        FaultSwitch("assay_fault_is_fatal", "stop")


def install() -> None:
    Coordinate("_assay_coordinate")
    Query("_assay_query")
    WorkItem("work-item", gdb.COMMAND_RUNNING)
    for name in CUDA_NAMES:
        gdb.execute(f'macro define {name} $_assay_coordinate("{name}")')
    for name in OPENCL_NAMES:
        gdb.execute(f'macro define get_{name}(d) $_assay_query("{name}", d)')
    gdb.execute("alias cuda = work-item")
    gdb.execute("set breakpoint pending on")
    gdb.execute("set print thread-events off")
    gdb.execute("set print inferior-events off")  # the compiler is a child process
    gdb.execute("skip -rfunction ^assay_", to_string=True)
    gdb.frame_filters[Backtrace.name] = Backtrace()
    gdb.events.new_objfile.connect(on_library)
    gdb.events.stop.connect(on_stop)
    gdb.events.exited.connect(detour.end)


detour = Detour()
install()
