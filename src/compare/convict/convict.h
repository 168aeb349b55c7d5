/* Decides whether a driver is at fault, once no legal execution can have done what it did. Two things must
 * hold: the driver compiled the same program as the checked device, and it does the same again when the
 * launch runs alone. */
#pragma once
#include "compare/explain/explanation.h"

/* The launch has outlasted the --timeout once already. */
enum { SECONDS_TO_REPEAT_A_HANG = 5 };

struct charge {
    enum recorded_outcome outcome; /* it gave wrong outputs, died or hung */
    bool (*is_wrong)(void *context, const unsigned char *const outputs[]);
    /* Optional: whether the charge stands for another build of the program, which gives the same reference.
     */
    bool (*stands)(void *context, const struct replay *replay);
    void *context;
    const struct bracket *bracket; /* for `stands` */
    bool needs_repeat;             /* no verdict is possible without the driver */
    struct text *complaint;        /* optional: gets the words for how it failed again */
    bool uses_sub_groups;
    bool (*is_same)(void *context,
                    const unsigned char *const outputs[]); /* optional: as wrong as was recorded */
};

/* The explanation's first reason states the charge. It gets a verdict, and the witnesses or else the
 * obstacle. */
void convict(const struct examination *examination, const struct charge *charge,
             struct explanation *explanation);

/* Whether a finding lets a driver give other results than the checked device did. */
bool findings_cast_doubt(const struct report *report);

/* Words what the source leaves open, such as the order of two side effects. False if there is nothing. */
bool source_casts_doubt(const struct program *program, struct text *why);
