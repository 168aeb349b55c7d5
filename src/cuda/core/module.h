/* The device code of each source file, and the host's stand-ins for its kernels and variables. A module gets
 * its memory and its program when they are first needed. */
#pragma once
#include "cuda/core/allocation.h"
#include "cuda/core/handle.h"
#include "cuda/fatbin.h"

struct variable {
    const char *symbol, *name; /* mangled, and as the bitcode and reports have it */
    size_t size;
    bool is_constant, is_in_constant_bank, is_managed, is_external;
    struct wire initial, relocations; /* see abi/cuda_module.h */
    void *stand_in;                   /* the host's, which for a managed variable is its memory */
    struct allocation *memory;
};

struct deep_program {
    size_t calls;
    struct program *program;
};

struct module {
    struct text own_image; /* if it was made at run time */
    const void *family; /* relocatable modules are linked if this is the same; null for the program's own */
    struct fatbin fatbin;
    enum fatbin_status status;
    struct wire kernels;
    ARRAY(struct variable) variables;
    ARRAY(struct symbol *) symbols;
    enum language language;
    bool uses_heap, recurses, loaded;
    struct program *program;                  /* whose recursion may be USUAL_CALL_DEPTH deep */
    ARRAY(struct deep_program) deep_programs; /* those that kernels have needed */
};

enum symbol_kind { SYMBOL_KERNEL, SYMBOL_VARIABLE, SYMBOL_TEXTURE, SYMBOL_SURFACE };

struct symbol {
    enum symbol_kind kind;
    const void *stand_in; /* if the host knows it only by name: itself for a kernel, or else null */
    struct module *module;
    const char *name; /* mangled */
    int shared_limit; /* a kernel's most dynamic shared memory, if it was set; otherwise -1 */
    int carveout;
    unsigned cluster[3]; /* the size that the host has required, or zeros */
    bool allows_large_clusters;
    const struct code *tables;         /* of a kernel, once it has been launched */
    const struct variable **variables; /* for each object in those: the variable that it is, or null */
    bool goes_deep;                    /* a launch of this kernel has needed the deep program */
    void *function;                    /* its latest handle in the driver API, if any */
    bool defies_guessing;              /* see reachable.h */
    bool normalising;                  /* a texture reference's read mode */
    size_t offset; /* of the pointer that it was bound to, from the start of the texture */
    size_t handle; /* a reference's, once it has been bound */
};

/* From an image that lasts as long as the program. If that is unfit, its first use fails. Null without
 * memory. */
struct module *module_open(const void *image);
/* From a copy of an image. Null if the call fails: with cudaErrorInvalidKernelImage, and no finding, for one
 * that is not this assay's. */
struct module *module_create(struct call *call, const void *image);
/* Waits for the device, and frees the variables. */
void module_unload(struct call *call, struct module *module);

/* Symbols last as long as the program. These give null if there is none, or no memory for it. */
struct symbol *module_add_symbol(struct symbol model);
struct symbol *module_symbol(struct module *module, enum symbol_kind kind, const char *name);
struct symbol *symbol_of_stand_in(const void *stand_in);

/* Of the driver API's functions and kernels, which may stand in too. Each begins with a pointer to its
 * symbol. */
extern const struct handle_kind function_kind;

/* Null when device code does not have it, or the call fails. */
const struct variable *symbol_variable(struct call *call, const struct symbol *symbol);

/* At once, in no stream. */
void variable_write(const struct variable *variable, size_t offset, const void *bytes, size_t size);

/* Makes the module's variables and its program ready. False if the call fails. */
bool module_prepare(struct call *call, struct module *module);

/* The program whose recursion may be this deep. Null if the call fails. */
struct program *module_deep_program(struct call *call, struct module *module, size_t calls);

const char *module_kernel_name(const struct module *module, size_t index); /* null past the last */

struct kernel_traits {
    size_t launch_bound; /* the most threads that __launch_bounds__ allows; 0 without it */
    unsigned flags;
    unsigned cluster[3]; /* zeros without __cluster_dims__ */
};
struct kernel_traits module_kernel_traits(const struct module *module, const char *kernel);

/* The one that this module's code knows by that name; or null. */
const struct variable *module_variable_named(const struct module *module, const char *name);

/* Forgets the variables' memory, which the caller frees, so that they start afresh. */
void modules_reset(void);
