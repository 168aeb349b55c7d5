/* Links the device library (src/builtins) into a module. */
#pragma once
#include <llvm-c/Core.h>
#include <stdbool.h>

/* Gives every builtin that the module declares its definition, with internal linkage. The module must still
 * have an nvptx64 triple. False, with the reason on standard error, if the library cannot be read. */
bool link_builtins(LLVMModuleRef module);

/* Reads its index now, and not at the first need. */
void builtins_load(void);

/* Whether the library defines this mangled name. */
bool builtins_define(const char *symbol);
