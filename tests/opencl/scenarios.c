/* opencl_scenarios PAGE: runs each scenario of the page under `assay run`, and judges its findings.
 * opencl_scenarios PAGE LINE: is that scenario. */
#include "scenarios.h"

#include "base/process.h"
#include "judge.h"
#include "report/rules/api.h"
#include "report/rules/portability.h"

enum { TIME_LIMIT_SECONDS = 120 };

static struct script marks_of(const struct scenario *scenario) {
    struct script script;
    script_read(&script, scenario->page);
    size_t kept = 0;
    for (size_t i = 0; i < script.directives.count; i++) {
        struct directive directive = script.directives.items[i];
        if (directive.line >= scenario->first_line && directive.line < scenario->end_line)
            script.directives.items[kept++] = directive;
        else
            free(directive.text);
    }
    script.directives.count = kept;
    return script;
}

/* Findings in a kernel are in a string, where no mark can stand. So a scenario lists their rules instead. */
static void collect(const json_t *document, struct report *report, struct text *kernel_rules) {
    const json_t *findings = json_object_get(document, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        struct finding *finding = finding_from_json(json_array_get(findings, i));
        if (!finding) give_up("a finding is malformed");
        if (finding->rule->kind == KIND_API || finding->rule == &rule_command_race ||
            finding->rule == &rule_shared_freed || finding->rule == &rule_shared_in_use ||
            finding->rule == &rule_device_memory_on_host || finding->rule == &rule_unsupported_feature) {
            report_add(report, finding);
            continue;
        }
        text_printf(kernel_rules, "%s%s", kernel_rules->length ? " " : "", finding->rule->id);
        finding_free(finding);
    }
}

static bool passes(const char *self, const struct scenario *scenario) {
    char *line = string_printf("%u", scenario->first_line);
    struct script script = marks_of(scenario);
    const char *option = script_find(&script, DIRECTIVE_RUN);
    struct process run = {.arguments =
                              (const char *[]){ASSAY_PROGRAM, "run", "--json", "/dev/stdout",
                                               option ? option : "--", self, scenario->page, line, NULL},
                          .time_limit = TIME_LIMIT_SECONDS};
    if (!process_run(&run)) give_up("cannot run %s", ASSAY_PROGRAM);
    json_t *document = json_loads(text_string(&run.output), 0, NULL);
    struct report report = {0};
    struct text complaints = {0}, kernel_rules = {0};
    collect(document, &report, &kernel_rules);
    judge_findings(&script, &report, &complaints);
    const char *expected = script_find(&script, DIRECTIVE_EXPECT);
    if (strcmp(expected ? expected : "", text_string(&kernel_rules)) != 0)
        text_printf(&complaints, "the kernels broke the rules \"%s\"\n", text_string(&kernel_rules));
    if (!document || run.exit_status > 1 ||
        json_integer_value(json_object_get(json_object_get(document, "run"), "exit_status")))
        text_puts(&complaints, "it did not run to its end\n");
    bool passed = !complaints.length;
    if (!passed)
        printf("FAILED %s:%s\n%s%s\n", scenario->page, line, text_string(&complaints),
               text_string(&run.errors));
    text_free(&complaints);
    text_free(&kernel_rules);
    report_free(&report);
    script_free(&script);
    json_decref(document);
    process_free(&run);
    free(line);
    return passed;
}

int main(int count, char **arguments) {
    if (count != 2 && count != 3) give_up("usage: opencl_scenarios PAGE [LINE]");
    unsigned found = 0, failed = 0;
    for (const struct scenario *scenario = scenarios; scenario->page; scenario++) {
        if (strcmp(scenario->page, arguments[1]) != 0) continue;
        found++;
        if (count == 2) {
            failed += !passes(arguments[0], scenario);
        } else if (strtoul(arguments[2], NULL, 10) == scenario->first_line) {
            dup2(STDERR_FILENO, STDOUT_FILENO); /* standard output carries the report */
            fixture_open();
            scenario->run();
        }
    }
    if (found < 2) give_up("%s has fewer than two examples in C", arguments[1]);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
