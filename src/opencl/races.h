/* Races between commands: what each one claims and touches, for host/access_log.h to judge. */
#pragma once
#include "opencl/command.h"

/* The object whose log has this one's bytes. */
struct memory_object *races_log_keeper(const struct memory_object *memory);

/* For a command that has been put in order. False without memory. */
bool races_claim(struct queued_command *command);

/* Whether a command that is about to run has to tell which bytes it touches. */
bool races_need_bytes(const struct queued_command *command);
/* A launch tells of them through the first access to each memory. */
void races_note_bytes(struct command_access *access, enum access_type type, struct span bytes);
/* Once it has run: reports its first race, and records its bytes. */
void races_check(struct queued_command *command);
