/* The handlers call functions that are not async-signal-safe. They may: the faults are synchronous, and come
 * from a load or a store of the program's data, never from inside the allocator.
 *
 * An access to a page that stays protected, because commands use other bytes of it, is let through alone: the
 * trap flag stops the thread again after that one instruction. The API stays locked meanwhile. */
#include "host/guard.h"

#include "base/file.h"
#include "base/threads.h"
#include "host/signals.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/prctl.h>
#include <unwind.h>

enum { DEEPEST_FRAME = 32, RED_ZONE = 128, MOST_STEP_PAGES = 64 };
enum { PAGE_FAULT_IS_WRITE = 2, TRAP_FLAG = 0x100, DIRECTION_FLAG = 0x400 };

static const struct guard_client *_Atomic client;

/* The one instruction that is being let through. */
static struct {
    struct opening {
        const struct page_watch *watch;
        const unsigned char *page;
    } openings[MOST_STEP_PAGES];
    size_t count;
    _Atomic pthread_t thread;
    bool is_joined;   /* the other library had begun a step over the same instruction */
    uint64_t blocked; /* a signal's frame has only this much of a sigset_t */
} step;

bool guard_is_stepping(void) {
    return pthread_equal(step.thread, pthread_self());
}

/* ---- Where ---- */

struct frames {
    void *addresses[DEEPEST_FRAME];
    int count;
};

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *frame, void *context) {
    struct frames *frames = context;
    frames->addresses[frames->count++] = (void *)_Unwind_GetIP(frame);
    return frames->count < DEEPEST_FRAME ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static const struct link_map *module_of(const void *address) {
    struct dl_find_object found;
    return _dl_find_object((void *)address, &found) == 0 ? found.dlfo_link_map : NULL;
}

static bool is_in_library(const void *code) {
    static const char *const libraries[] = {"/libc.so",    "/libstdc++.so", "/libintlc.so",
                                            "/libsycl.so", "/libasan.so",   "/libtsan.so"};
    const struct link_map *module = module_of(code);
    if (!module || !*module->l_name) return false;
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (strstr(module->l_name, libraries[i])) return true;
    return module == module_of(&step) || module == module_of((const void *)&assay_take_signals);
}

/* The callers of this function, from the first that is the program's and not memcpy's. After a fault, that
 * may be the faulting instruction itself. */
struct caller guard_place(const struct host_fault *fault) {
    const char *instruction = fault ? (const char *)fault->context->uc_mcontext.gregs[REG_RIP] : NULL;
    struct frames all = {0};
    _Unwind_Backtrace(note_frame, &all);
    void **frames = all.addresses;
    int count = all.count, next = 0;
    while (instruction && next < count && frames[next] != instruction) next++;
    while (next < count && is_in_library(frames[next])) next++;
    /* Frames are return addresses, which point past their instruction. */
    struct caller caller = {.frames = {instruction ? instruction + 1 : NULL}};
    for (int i = 0; i < CALLER_FRAMES && next < count; i++, next++)
        caller.frames[i] = (const char *)frames[next] + (frames[next] == instruction);
    return caller;
}

/* ---- Letting an access through ---- */

/* memcpy and memset use `rep movsb` and `rep stosb`, which would stop after each byte. So what they do within
 * the page is done here. Returns how many bytes that is, or 0 for any other instruction. */
static size_t string_length(const ucontext_t *context, bool writes) {
    enum { REP = 0xf3, MOVSB = 0xa4, STOSB = 0xaa };
    const greg_t *registers = context->uc_mcontext.gregs;
    const unsigned char *code = (const unsigned char *)registers[REG_RIP];
    if (code[0] != REP || (code[1] != MOVSB && code[1] != STOSB) || registers[REG_EFL] & DIRECTION_FLAG)
        return 0;
    size_t length = (size_t)registers[REG_RCX], to = (size_t)registers[REG_RDI],
           from = (size_t)registers[REG_RSI];
    size_t room = HOST_PAGE - (writes ? to : from) % HOST_PAGE;
    if (room < length) length = room;
    bool is_plain = code[1] == STOSB || !client->covers((void *)(writes ? from : to), length);
    return is_plain ? length : 0;
}

struct span guard_addresses(const struct host_fault *fault) {
    size_t length = string_length(fault->context, fault->writes);
    if (!length) return (struct span){(uintptr_t)fault->address, 1};
    return (struct span){(size_t)fault->context->uc_mcontext.gregs[fault->writes ? REG_RDI : REG_RSI],
                         length};
}

static void do_string(ucontext_t *context, size_t length) {
    greg_t *registers = context->uc_mcontext.gregs;
    unsigned char *to = (unsigned char *)registers[REG_RDI];
    bool copies = ((const unsigned char *)registers[REG_RIP])[1] == 0xa4;
    enum view earlier = view_take(VIEW_DEVICE);
    for (size_t i = 0; i < length; i++)
        to[i] = copies ? ((const unsigned char *)registers[REG_RSI])[i] : (unsigned char)registers[REG_RAX];
    view_take(earlier);
    registers[REG_RDI] += (greg_t)length;
    registers[REG_RSI] += copies ? (greg_t)length : 0;
    registers[REG_RCX] -= (greg_t)length;
}

/* A debugger would take the trap for its own. */
static bool is_debugged(void) {
    static int answer = -1;
    struct text status = {0};
    if (answer < 0)
        answer = file_read("/proc/self/status", PATH_MAX, &status) &&
                 !strstr(text_string(&status), "TracerPid:\t0\n");
    text_free(&status);
    return answer;
}

static void begin_step(ucontext_t *context, struct opening opening) {
    if (step.count < MOST_STEP_PAGES) step.openings[step.count++] = opening;
    if (guard_is_stepping()) return;
    client->lock();
    step.thread = pthread_self();
    step.is_joined = context->uc_mcontext.gregs[REG_EFL] & TRAP_FLAG;
    const uint64_t all_but_faults =
        ~(uint64_t)(1U << (SIGSEGV - 1) | 1U << (SIGTRAP - 1) | 1U << (SIGBUS - 1) | 1U << (SIGFPE - 1));
    memcpy(&step.blocked, &context->uc_sigmask, sizeof step.blocked);
    memcpy(&context->uc_sigmask, &all_but_faults, sizeof all_but_faults);
    context->uc_mcontext.gregs[REG_EFL] |= TRAP_FLAG;
    view_give(context, VIEW_DEVICE);
}

static bool end_step(ucontext_t *context) {
    if (!guard_is_stepping()) return false;
    for (; step.count; step.count--)
        page_watch_open(step.openings[step.count - 1].watch, step.openings[step.count - 1].page, false);
    if (!step.is_joined) memcpy(&context->uc_sigmask, &step.blocked, sizeof step.blocked);
    context->uc_mcontext.gregs[REG_EFL] &= ~(greg_t)TRAP_FLAG;
    view_give(context, view_current());
    step.thread = 0;
    client->unlock();
    return true;
}

void guard_let_through(const struct host_fault *fault, const struct page_watch *watch) {
    if (!page_watch_forbids(watch, fault->page, fault->writes)) return;
    size_t length = string_length(fault->context, fault->writes);
    page_watch_open(watch, fault->page, true);
    if (length) {
        do_string(fault->context, length);
        page_watch_open(watch, fault->page, false);
    } else if (is_debugged()) {
        protect((struct pages){fault->page, HOST_PAGE}, PAGES_OPEN);
    } else {
        begin_step(fault->context, (struct opening){watch, fault->page});
    }
}

/* ---- Faults ---- */

bool guard_runs_command(void) {
    char name[sizeof POOL_THREAD_NAME + 16] = "";
    return view_current() == VIEW_DEVICE ||
           (prctl(PR_GET_NAME, name) == 0 && strcmp(name, POOL_THREAD_NAME) == 0);
}

bool guard_may_be_ours(const struct host_fault *fault, bool is_explained) {
    enum { RETRIES = 100 };
    static const void *last;
    static unsigned count;
    count = is_explained || fault->address != last ? 0 : (count + 1) % RETRIES;
    last = fault->address;
    return count < RETRIES - 1;
}

/* Calls `work` with the stack pointer at `top`, in a frame that can be unwound. */
bool call_on_stack(const struct host_fault *fault, bool (*work)(const struct host_fault *), uintptr_t top);
__asm__(
    ".pushsection .text\n.hidden call_on_stack\n.type call_on_stack, "
    "@function\ncall_on_stack:\n.cfi_startproc\n"
    "push %rbp\n.cfi_def_cfa_offset 16\n.cfi_offset %rbp, -16\nmov %rsp, %rbp\n.cfi_def_cfa_register %rbp\n"
    "mov %rdx, %rsp\ncall *%rsi\nleave\n.cfi_def_cfa %rsp, 8\nret\n.cfi_endproc\n.popsection");

/* An alternate stack is too small to run kernels on, so the work goes back to the thread's own. No other
 * signal may then arrive, since it would start at the top of the alternate stack. */
static bool handle_on_own_stack(const struct host_fault *fault) {
    const stack_t *alternate = &fault->context->uc_stack;
    uintptr_t interrupted = (uintptr_t)fault->context->uc_mcontext.gregs[REG_RSP],
              base = (uintptr_t)alternate->ss_sp;
    if ((uintptr_t)fault - base >= alternate->ss_size || interrupted - base < alternate->ss_size)
        return client->handle(fault);
    sigset_t all;
    sigfillset(&all);
    signals_spare(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    return call_on_stack(fault, client->handle, (interrupted - RED_ZONE) & ~(uintptr_t)15);
}

static bool take_fault(const siginfo_t *information, ucontext_t *context) {
    unsigned char *address = information->si_addr;
    const greg_t *registers = context->uc_mcontext.gregs;
    bool is_for_key = information->si_code == SEGV_PKUERR;
    /* A thread that is older than the keys, or is in a signal handler, starts with no rights at all. */
    if (is_for_key && protection_owns_key(information->si_pkey) && !guard_is_stepping() &&
        view_give(context, view_current()))
        return true;
    bool is_jump = registers[REG_RIP] == (greg_t)address;
    return (is_for_key || information->si_code == SEGV_ACCERR) && !is_jump && client->covers(address, 1) &&
           handle_on_own_stack(&(struct host_fault){address, address - (uintptr_t)address % HOST_PAGE,
                                                    registers[REG_ERR] & PAGE_FAULT_IS_WRITE, context});
}

/* ---- System calls ---- */

static void *open_buffer(const void *start, size_t size) {
    if (!size || !client->covers(start, size) || view_current() == VIEW_DEVICE) return NULL;
    int saved_errno = errno;
    void *opened = client->open_buffer(start, size);
    errno = saved_errno;
    return opened;
}

static void close_buffer(void *opened, const void *start, size_t used, bool written) {
    int saved_errno = errno;
    client->close_buffer(opened, start, used, written);
    errno = saved_errno;
}

/* ---- Installing ---- */

void guard_renew(void) {
    static const struct signal_client own = {take_fault, end_step, open_buffer, close_buffer, view_take};
    if (client) assay_take_signals(&own);
}

void guard_start(const struct guard_client *given) {
    client = given;
    guard_renew();
}
