/* Turns host code's accesses to device memory, and to memory that commands may be using, into findings. */
#pragma once

/* Starts host/guard.h, or renews it. */
void host_accesses_watch(void);
