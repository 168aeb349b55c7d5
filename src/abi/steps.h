/* What the engine and the compiler's front-end steps say to each other, in the items of base/wire.h.
 *
 *     step                               input      output
 *     compile STAGE CLANG_OPTION...      FILES      findings, PRODUCT, HEADERS
 *     link STAGE                         MODULES    PRODUCT
 *     describe                           bitcode    PRODUCT
 *     spirv validate                     SPIR-V     nothing
 *     spirv constants                    SPIR-V     CONSTANTS
 *     spirv STAGE SETTINGS               SPIR-V     PRODUCT
 *
 * STAGE     "object" or "executable"; only an executable must be complete
 * FILES     a count, then a name and a text for each: first the source, then the headers passed with it
 * MODULES   a count, then each one's bitcode
 * findings  a JSON array; it is written even when the source is refused
 * PRODUCT   bitcode, then KERNELS and VARIABLES as one string of bytes
 * KERNELS   a count, then the fields of each kernel_info in order, with each parameter's in place
 * VARIABLES a count, then for each variable at program scope: its name, its size, whether it is constant, and
 *           its first contents as compiler/front/initialiser.h writes them
 * CONSTANTS the id and the size of each specialisation constant
 * SETTINGS  ID:TYPE:VALUE for each that is set, with spaces between
 * HEADERS   whether the result may be reused; FILES read from disk; a count and the paths where a new file
 *           would hide one of those */
#pragma once

/* A host that ignores SIGCHLD never learns how its children end. With this variable set, the compiler's last
 * words on standard error are the mark and its status as one digit. */
#define STATUS_VARIABLE "ASSAY_COMPILER_STATUS"
#define STATUS_MARK "\nassay-compiler status "
