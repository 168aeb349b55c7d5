/* Findings that lie in the host program, at a call that it made. */
#pragma once
#include "report/finding.h"
#include "source/caller.h"

/* Null when the rule's kind is not being checked, which spares resolving the caller. */
struct finding *host_finding(const struct rule *rule, const struct caller *caller);

void finding_locate_call(struct finding *finding, const struct code_place *place);

/* Points at a second call, such as the one that released an object. */
void finding_relate_caller(struct finding *finding, const struct caller *caller, const char *message);
