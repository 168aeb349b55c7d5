/* Keeps the protection of pages from harming the program. Its calls that set signal handlers or block signals
 * cannot take ours away, and its calls for input and output get their buffers opened, and judged as host
 * accesses.
 *
 * The calls are redirected in each loaded module's table of imports. Exporting functions of the same names
 * would work only where this library comes before the C library, which is not so under another library or
 * under Python. */
#pragma once

/* Covers the modules that were loaded since it was last called. */
void interpose_calls(void);
