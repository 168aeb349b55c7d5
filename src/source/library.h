/* Which source files are not the user's to mend. */
#pragma once
#include <stdbool.h>

/* A header of the system's, or of assay's CUDA toolkit, such as Thrust's; or a part of Python or of an
 * installed package. */
bool source_is_library(const char *file);

/* A header of Thrust, CUB, libcu++ or oneDPL, wherever it is installed. */
bool source_has_algorithms(const char *file);
