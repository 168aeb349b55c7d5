/* Turns host code's accesses to shared memory that it may not use, or not yet, into findings. */
#pragma once

/* Starts host/guard.h, or renews it. */
void shared_faults_watch(void);
