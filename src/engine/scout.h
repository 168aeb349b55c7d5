/* A fault that many groups share would send them all to exact code, though only the first has to word it.
 *
 * So that group runs ahead, alone, and is undone. Its faults become known, as if an earlier launch had met
 * them, and fast code then counts them everywhere. Likewise it may show that the kernel copies unset padding,
 * which another variant of fast code can do. */
#pragma once
#include "engine/exec/run.h"

/* After an attempt that left hard groups. Gives fast code in which to try them all again, or null. */
const struct code *scout_hard_groups(struct run *run, struct attempt_plan plan);
