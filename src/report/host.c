#include "report/host.h"

#include "base/paths.h"
#include "report/settings.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* Null where the source is not on this machine. */
static char *read_source_line(const struct code_place *place) {
    struct stat status;
    if (!place->line || stat(place->file, &status) != 0 || !S_ISREG(status.st_mode)) return NULL;
    FILE *file = fopen(place->file, "re");
    if (!file) return NULL;
    char *line = NULL;
    size_t capacity = 0;
    unsigned number = 0;
    while (number < place->line && getline(&line, &capacity, file) >= 0) number++;
    (void)fclose(file);
    if (line && number == place->line) {
        line[strcspn(line, "\r\n")] = '\0';
        return line;
    }
    free(line);
    return NULL;
}

static void relate_place(struct finding *finding, const struct code_place *place, const char *message) {
    char *source = read_source_line(place);
    finding_relate(finding, path_as_shown(place->file), place->line, 0, source, "%s", message);
    free(source);
}

void finding_locate_call(struct finding *finding, const struct code_place *place) {
    char *source = read_source_line(place);
    finding_locate(finding, path_as_shown(place->file), place->line, 0, source);
    free(source);
}

struct finding *host_finding(const struct rule *rule, const struct caller *caller) {
    if (!(settings_get()->checks & CHECK_BIT(rule->kind))) return NULL;
    struct finding *finding = finding_new(rule);
    struct code_place places[CALLER_PLACES];
    size_t count = caller_resolve(caller, places);
    if (!count) return finding;
    finding_locate_call(finding, &places[0]);
    if (!places[0].line && places[0].function)
        finding_note(finding, "called from `%s`; build the program with -g to see the line",
                     places[0].function);
    for (size_t i = 1; i < count; i++)
        if (places[i].line) relate_place(finding, &places[i], "called from here");
    return finding;
}

void finding_relate_caller(struct finding *finding, const struct caller *caller, const char *message) {
    struct code_place places[CALLER_PLACES];
    if (finding && caller_resolve(caller, places)) relate_place(finding, &places[0], message);
}
