/* The syntax of events and probes against damage. Nothing is looked up, placed or opened. */
#include "live/names/request.h"
#include "live/probes/probe.h"

#include <elf.h>
#include <stdlib.h>

#include "unit.h"

static bool parse_as_event(const char *text, struct error *error)
{
    struct request request = {.error = error};
    struct live_event event = {0};
    return parse_request(text, &request) && check_modifiers(request.modifiers, error) &&
           apply_terms(request.terms, NULL, &event, error);
}

static bool parse_as_probe(const char *text, struct error *error)
{
    struct probe probe;
    return parse_probe(text, &probe, error) && translate_arguments(&probe, EM_X86_64, error);
}

/* The text's first `kept` bytes stay as they are. */
static void mutate(const char *sound, size_t kept, bool (*parse)(const char *, struct error *))
{
    static const char bytes[] = ":/,=(){}+-*%$@ 09xu\xff";
    assert_true(parse(sound, &(struct error){0}));
    unsigned seed = 1;
    for (int round = 0; round < 3000; round++) {
        char *text = strdup(sound);
        for (int change = 0; change <= round % 3; change++)
            text[kept + (size_t)rand_r(&seed) % (strlen(sound) - kept)] =
                bytes[(size_t)rand_r(&seed) % sizeof bytes];
        struct error error = {0};
        bool parsed = parse(text, &error);
        assert_int_equal(parsed, error.message[0] == '\0');
        free(text);
    }
}

static void a_damaged_spec_is_parsed_or_explained(void **state)
{
    (void)state;
    mutate("cycles/period=9,name=a,config=0x3c/upp", 0, parse_as_event);
    mutate("uprobe:libc:open(path=arg1:string, n=+8(arg2):u32)", strlen("uprobe:"), parse_as_probe);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_damaged_spec_is_parsed_or_explained)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
