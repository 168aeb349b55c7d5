/* Which work-items make up a sub-group is the driver's choice. The checked device takes consecutive ones. */
#pragma once
#include "compare/explain/explanation.h"

/* Asks the driver whether it does so too, in a group of this launch's shape. False if it cannot be asked. */
bool sub_groups_are_consecutive(const struct examination *examination);
