/* `assay-compiler STEP ARGUMENTS...`: the only program that loads LLVM. The engine runs it, so that a
 * compiler's crash, or its clash with the host's own LLVM, never reaches the checked program. */
#include "abi/steps.h"
#include "base/array.h"
#include "base/resident_server.h"
#include "compiler/front/opencl/clang.h"
#include "compiler/front/opencl/lint_run.h"
#include "compiler/passes/link_builtins.h"
#include "compiler/steps.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct step {
    const char *name;
    int (*run)(int count, char **arguments); /* arguments[0] is the step's name */
} steps[] = {
#define STEP(name) {#name, step_##name},
#include "compiler_steps.inc"
#undef STEP
};

/* Skips LLVM's destructors, which take longer than many a step. */
static _Noreturn void leave(int status) {
    if (fflush(stdout) != 0 || ferror(stdout)) status = 2;
    if (getenv(STATUS_VARIABLE)) fprintf(stderr, STATUS_MARK "%d", status);
    _exit(status);
}

static void keep_loaded(char **arguments) {
    builtins_load();
    if (strcmp(arguments[1], "compile") != 0) return;
    clang_keep_loaded();
    lint_keep_loaded();
}

int main(int count, char **arguments) {
    /* A resident must not stay the host's child, or the host's `wait` could return it. */
    if (count == 2 && strcmp(arguments[1], RESIDENT_OPTION) == 0 && fork() != 0) _exit(0);
    resident_serve(&count, &arguments, keep_loaded);
    for (size_t i = 0; count > 1 && i < COUNT_OF(steps); i++)
        if (strcmp(arguments[1], steps[i].name) == 0) leave(steps[i].run(count - 1, arguments + 1));

    fputs("assay-compiler is run by assay. Its steps are:", stderr);
    for (size_t i = 0; i < COUNT_OF(steps); i++) fprintf(stderr, " %s", steps[i].name);
    fputc('\n', stderr);
    return 2;
}
