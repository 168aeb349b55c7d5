/* Preloaded into clang, this lets it be a resident (base/resident_server.h), by standing in for its `main`.
 * clang offers code generation to C only as a program. */
#include "base/resident_server.h"

#include <dlfcn.h>
#include <unistd.h>

typedef int main_function(int count, char **arguments, char **environment);
typedef int start_function(main_function *main, int count, char **arguments, void (*initialise)(void),
                           void (*finalise)(void), void (*unload)(void), void *stack_end);

/* The Linux Standard Base specifies this entry of the C library. */
#define START_NAME "__libc_start_main"
__attribute__((visibility("default"))) start_function start_program __asm__(START_NAME);

static main_function *clang_main;

static int serve(int count, char **arguments, char **environment) {
    (void)environment;
    resident_serve(&count, &arguments, NULL);
    return clang_main(count, arguments, environ);
}

int start_program(main_function *main, int count, char **arguments, void (*initialise)(void),
                  void (*finalise)(void), void (*unload)(void), void *stack_end) {
    clang_main = main;
    start_function *start = (start_function *)dlsym(RTLD_NEXT, START_NAME);
    return start(serve, count, arguments, initialise, finalise, unload, stack_end);
}
