/* `codegen KERNEL PROPERTIES [OPTION...]`: a program's bitcode in, one kernel's native code out
 * (abi/native.h). PROPERTIES is a number (abi/properties.h). The options are the members of `struct options`
 * by name, and `fast`. */
#include "base/threads.h"
#include "compiler/front/step_io.h"
#include "compiler/ir/bitcode.h"
#include "compiler/passes/debug/debug.h"
#include "compiler/passes/floats/floats.h"
#include "compiler/passes/hazards.h"
#include "compiler/passes/index_terms.h"
#include "compiler/passes/link_builtins.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/printf.h"
#include "compiler/steps.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/DebugInfo.h>
#include <stdio.h>
#include <string.h>

static struct options parse_options(int count, char **arguments) {
    struct options options = {.kernel = arguments[1],
                              .properties = (unsigned)strtoul(arguments[2], NULL, 10)};
    bool fast = false;
    const struct {
        const char *name;
        bool *flag;
    } flags[] = {{"fast", &fast},
                 {"unchecked", &options.unchecked},
                 {"rows", &options.rows},
                 {"full", &options.full},
                 {"observe", &options.observe},
                 {"fuse", &options.fuse},
                 {"counting", &options.counting},
                 {"flushing", &options.flushing},
                 {"reads", &options.reads},
                 {"huge", &options.huge},
                 {"carrying", &options.carrying},
                 {"nan", &options.nan},
                 {"debug", &options.debug}};
    for (int i = 3; i < count; i++)
        for (size_t j = 0; j < COUNT_OF(flags); j++) *flags[j].flag |= !strcmp(arguments[i], flags[j].name);
    options.tier = fast ? TIER_FAST : TIER_EXACT;
    return options;
}

static void lower_calls(struct unit *unit) {
    pass_printf(unit->module, unit_has(unit, PROPERTY_C_PRINTF) ? PRINT_CUDA : PRINT_OPENCL);
}

static void link_library(struct unit *unit) {
    if (!link_builtins(unit->module)) unit_fail(unit, "the device library could not be linked");
}

static void promote_in_functions(struct unit *unit) {
    pass_promote(unit);
}

/* Each round can free the variables whose addresses were kept in those of the round before. */
static void promote_in_entry(struct unit *unit) {
    for (int round = 0; round < 4 && pass_promote(unit); round++) continue;
}

static void simplify(struct unit *unit) {
    if (unit->kernel_scope) return; /* each line stays where it is */
    if (unit->options.tier == TIER_EXACT) {
        unit_run(unit, "function(instsimplify,adce)");
        pass_drop_passed_checks(unit);
        unit_run(unit, "function(dce,simplifycfg<no-speculate-blocks>)");
        return;
    }
#define TIDY "sroa<modify-cfg>,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg"
    unit_run(unit, "function(sroa<modify-cfg>,sccp,scalarizer," TIDY ",correlated-propagation)");
    pass_drop_passed_checks(unit);
    unit_run(unit,
             "function(adce,simplifycfg,loop-mssa(licm,loop-rotate,licm),loop(indvars,loop-unroll-full)," TIDY
             ")");
    pass_drop_passed_checks(unit);
    unit_run(unit, "function(" TIDY ",scalarizer,adce,lower-switch,mergereturn,loop-simplify,lcssa)");
    pass_drop_passed_checks(unit);
}

static void verify(struct unit *unit, const char *stage) {
    char *message = NULL;
    if (!unit->failed && LLVMVerifyModule(unit->module, LLVMReturnStatusAction, &message))
        unit_fail(unit, "invalid code after the stage `%s`: %s", stage, message);
    LLVMDisposeMessage(message);
}

static void finish(struct unit *unit) {
    if (!unit->kernel_scope) LLVMStripModuleDebugInfo(unit->module);
    if (unit->options.tier == TIER_FAST)
        pass_vectorise(unit);
    else
        pass_lower_markers(unit);
    verify(unit, "finish"); /* LLVM might otherwise turn a fault of ours into wrong results */
}

static void polish(struct unit *unit) {
    if (unit->options.tier == TIER_EXACT) return;
    unit_run(unit, "globaldce,function(simplifycfg,sroa<modify-cfg>,early-cse,instcombine<no-verify-fixpoint>"
                   ",simplifycfg,"
                   "jump-threading,loop-mssa(licm),early-cse,adce,sink,simplifycfg)");
}

/* A generous bound, since the stack's pages cost nothing until they are used. */
static uint64_t stack_bound(struct unit *unit) {
    uint64_t bytes = 0;
    EACH_FUNCTION (function, unit->module) {
        EACH_BLOCK (block, function) {
            EACH_INSTRUCTION (instruction, block) {
                ir_type type = LLVMIsAAllocaInst(instruction) ? LLVMGetAllocatedType(instruction)
                                                              : LLVMTypeOf(instruction);
                if (LLVMTypeIsSized(type)) bytes += ir_size(unit, type) + sizeof(uint64_t);
            }
        }
    }
    return bytes;
}

static void emit(struct unit *unit, struct text *out) {
    char *message = NULL;
    LLVMMemoryBufferRef object = NULL;
    unit->header.stack_bytes = stack_bound(unit);
    if (LLVMTargetMachineEmitToMemoryBuffer(unit->machine, unit->module, LLVMObjectFile, &message, &object)) {
        unit_fail(unit, "%s", message);
        LLVMDisposeMessage(message);
        return;
    }
    unit_write_tables(unit, out);
    text_append(out, LLVMGetBufferStart(object), LLVMGetBufferSize(object));
    LLVMDisposeMemoryBuffer(object);
}

static const struct stage {
    const char *name;
    void (*run)(struct unit *);
} stages[] = {
    {"records", pass_debug_prepare},
    {"isolate", pass_isolate},
    {"calls", lower_calls},
    {"casts", pass_align_casts},
    {"narrow", pass_narrow_vectors},
    {"operations", pass_mark_operations},
    {"restrict", pass_mark_restrict},
    {"observe", pass_observe},
    {"link", link_library},
    {"retarget", pass_retarget},
    {"accesses", pass_mark_accesses},
    {"unions", pass_keep_union_gaps},
    {"volatile", pass_tag_volatile},
    {"names", pass_name_integers},
    {"promote", promote_in_functions},
    {"shared", pass_tag_shared_restrict},
    {"entry", pass_entry},
    {"threads", pass_threads},
    {"barriers", pass_count_barriers},
    {"aggregates", pass_split_aggregates},
    {"repromote", promote_in_entry},
    {"spins", pass_spins},
    {"contract", pass_mark_fma},
    {"gain", pass_filter_gain},
    {"objects", pass_objects},
    {"pointers", pass_recover_pointers},
    {"instrument", pass_instrument},
    {"fuse", pass_lower_fma},
    {"floats", pass_gpu_floats},
    {"mirror", pass_debug_mirror},
    {"builtins", pass_inline_builtins},
    {"simplify", simplify},
    {"poll", pass_poll},
    {"finish", finish},
    {"atomics", pass_gpu_atomics},
    {"polish", polish},
    {"debug", pass_debug_finish},
};

/* ASSAY_DUMP=STAGE prints the module after that stage, and has every stage timed and its result verified. */
static void inspect(struct unit *unit, const char *stage, const char *dump) {
    if (!strcmp(dump, stage)) LLVMDumpModule(unit->module);
    verify(unit, stage);
}

int step_codegen(int count, char **arguments) {
    struct text input = {0}, output = {0};
    if (count < 3 || !step_read_input(&input)) return STEP_BROKE;
    struct unit unit = {.options = parse_options(count, arguments), .llvm = LLVMContextCreate()};
    unit.module = bitcode_parse(unit.llvm, input.data, input.length);
    if (!unit.module) return STEP_BROKE;
    unit_open(&unit);
    const char *dump = getenv("ASSAY_DUMP");
    for (size_t i = 0; i < COUNT_OF(stages) && !unit.failed; i++) {
        double start = clock_seconds();
        stages[i].run(&unit);
        if (dump) fprintf(stderr, "%s: %.1f ms\n", stages[i].name, (clock_seconds() - start) * 1e3);
        if (dump && !unit.failed) inspect(&unit, stages[i].name, dump);
    }
    if (!unit.failed) emit(&unit, &output);
    /* Only needing exact code is a refusal of fast code; whatever else stops it is our fault. */
    if (unit.failed)
        return unit.options.tier == TIER_FAST && unit.header.vectorisable ? STEP_BROKE : STEP_REFUSED;
    return step_write_output(&output) ? STEP_DONE : STEP_BROKE;
}
