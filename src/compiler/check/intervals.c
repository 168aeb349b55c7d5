/* Finds the reads of local memory that cannot race, because between the barriers around them nothing writes
 * that object, and likewise the atomics that meet only others. Tiled kernels and histograms make most of
 * their accesses so, and screening records none of those reads.
 *
 * A group's work-items all leave the same barrier, so what they can do at one time is what can be reached
 * from it before the next. Sets of families are bits, and families may share one. */
#include "abi/asynchronous.h"
#include "compiler/check/check.h"

enum { FENCES_LOCAL = 1 };

static uint64_t family_bit(struct checker *checker, ir_value pointer) {
    const struct family *family = family_of(checker, pointer);
    if (family->spaces & SPACES_UNKNOWN) return UINT64_MAX;
    return family->spaces & SPACES_LOCAL ? UINT64_C(1) << (size_t)(family - checker->families) % 64 : 0;
}

static bool ends_interval(ir_value instruction) {
    int64_t flags = 0;
    return ir_calls(instruction, "__assay_barrier") &&
           ir_is_constant(LLVMGetOperand(instruction, 0), &flags) && flags & FENCES_LOCAL;
}

static bool is_of_type(ir_value access, enum access_type type) {
    if (type == ACCESS_READ) return LLVMIsALoadInst(access) && !ir_is_atomic(access);
    return LLVMIsAAtomicRMWInst(access) && LLVMGetAtomicRMWBinOp(access) != LLVMAtomicRMWBinOpXchg;
}

/* What it touches in a way that may race with accesses of that type. The rest of the file calls that writing.
 */
static uint64_t written_by(struct checker *checker, ir_value instruction, enum access_type type) {
    ir_value pointer = ir_accessed_pointer(instruction);
    if (ir_is_copy(instruction) || ir_is_fill(instruction))
        return family_bit(checker, LLVMGetOperand(instruction, 0)) |
               (ir_is_copy(instruction) && type != ACCESS_READ
                    ? family_bit(checker, LLVMGetOperand(instruction, 1))
                    : 0);
    return pointer && !is_of_type(instruction, type) ? family_bit(checker, pointer) : 0;
}

/* An async copy may be under way across barriers. */
static uint64_t written_by_services(struct checker *checker, enum access_type type) {
    uint64_t written = 0;
    for (size_t i = 0; i < checker->instructions.count; i++) {
        ir_value call = checker->instructions.items[i];
        if (ir_calls(call, ASYNC_CALL) || ir_calls(call, ASYNC_MOVE)) return UINT64_MAX;
        if (ir_calls(call, "__assay_joint_copy_to_"))
            written |= family_bit(checker, LLVMGetOperand(call, 0)) |
                       (type == ACCESS_READ ? 0 : family_bit(checker, LLVMGetOperand(call, 1)));
    }
    return written;
}

/* Gives, for the start of each block, what may be written from there to the next barrier. A barrier's facts
 * get the same for the interval that it begins. */
static uint64_t *find_writes_ahead(struct checker *checker, enum access_type type) {
    const struct flow *flow = &checker->flow;
    uint64_t *ahead = ALLOCATE(uint64_t, flow->blocks.count);
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = flow->blocks.count; i--;) {
            const struct flow_block *block = flow->blocks.items[i];
            uint64_t written = 0;
            for (size_t j = 0; j < block->successors.count; j++)
                written |= ahead[block->successors.items[j]->index];
            for (ir_value at = LLVMGetLastInstruction(block->block); at;
                 at = LLVMGetPreviousInstruction(at)) {
                if (ends_interval(at)) facts_of(checker, at)->written_in_interval = written;
                written = ends_interval(at) ? 0 : written | written_by(checker, at, type);
            }
            changed |= written != ahead[i];
            ahead[i] = written;
        }
    }
    return ahead;
}

static void settle(struct checker *checker, enum access_type type) {
    const struct flow *flow = &checker->flow;
    const uint64_t from_start = find_writes_ahead(checker, type)[0],
                   always = written_by_services(checker, type);
    uint64_t *at_end = ALLOCATE(uint64_t, flow->blocks.count);
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < flow->blocks.count; i++) {
            const struct flow_block *block = flow->blocks.items[i];
            uint64_t written = i ? 0 : from_start;
            for (size_t j = 0; j < block->predecessors.count; j++)
                written |= at_end[block->predecessors.items[j]->index];
            EACH_INSTRUCTION (at, block->block) {
                if (ends_interval(at)) written = facts_of(checker, at)->written_in_interval;
                if (is_of_type(at, type))
                    facts_of(checker, at)->settled =
                        !((written | always) & family_bit(checker, ir_accessed_pointer(at)));
            }
            changed |= written != at_end[i];
            at_end[i] = written;
        }
    }
}

void intervals_analyse(struct checker *checker) {
    settle(checker, ACCESS_READ);
    if (checker->unit->header.has_atomics) settle(checker, ACCESS_ATOMIC);
}
