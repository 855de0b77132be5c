/* Completes a command line from the descriptions that parse it. It runs no script of the user's. */
#include "cli/complete.h"

#include "base/intern.h"
#include "base/text.h"
#include "cli/analysis.h"
#include "cli/help.h"
#include "cli/list.h"
#include "cli/record.h"
#include "cli/scripts.h"
#include "host/bundled.h"

#include <stdlib.h>

struct completion {
    const struct command *const *commands;
    const char *family, *action;
    struct command command;        /* without `about` until the words have named one */
    struct loaded_handler handler; /* the last bundled one after `run` */
    const char *kept, *typed;      /* the last word: "--by=" and "co" */
    pt_buffer out;
};

static void offer(void *context, const char *word, const char *description)
{
    struct completion *self = context;
    if (!starts_with(word, self->typed) || strpbrk(word, " \t\n"))
        return;
    pt_put_printable(&self->out, pt_text_of(intern_format("%s%s", self->kept, word)));
    pt_put_char(&self->out, '\t');
    pt_put_printable(&self->out, pt_text_of(description ?: ""));
    pt_put_char(&self->out, '\n');
}

static void offer_list(struct completion *self, const char *list, char separator)
{
    pt_text item;
    for (pt_text rest = pt_text_of(list); text_split(&rest, separator, &item);)
        offer(self, pt_intern(item)->data, NULL);
}

/* Completes only what follows this character of the word, if there is one. */
static void keep_through(struct completion *self, const char *last)
{
    if (!last)
        return;
    self->kept = intern_format("%s%.*s", self->kept, (int)(last + 1 - self->typed), self->typed);
    self->typed = last + 1;
}

/* ---- What the earlier words say ---- */

enum { OPTION_LISTS = 2 + PT_COUNT(((struct command *)0)->shares) };

static const pt_option *option_list(const struct completion *self, size_t index)
{
    if (!self->command.about)
        return index ? NULL : SHARED_OPTIONS;
    if (index == 0)
        return self->handler.plugin ? self->handler.plugin->options : NULL;
    return index == 1 ? self->command.about->options : self->command.shares[index - 2];
}

static const pt_option *known_option(const struct completion *self, const char *spelling)
{
    const pt_option *option = NULL;
    bool is_one_option = spelling[0] == '-' && (spelling[1] == '-' || strlen(spelling) == 2);
    for (size_t i = 0; is_one_option && !option && i < OPTION_LISTS; i++)
        option = option_list(self, i) ? find_option(option_list(self, i), spelling) : NULL;
    return option;
}

static void take_command(struct completion *self, const char *word)
{
    const char *name = self->family ? intern_format("%s.%s", self->family, word) : word;
    const pt_plugin *plugin = strcmp(name, "run") == 0 ? &ABOUT_RUN : find_bundled_plugin(name);
    if (plugin)
        self->command = (struct command){plugin, .shares = ANALYSIS_OPTIONS};
    for (const struct command *const *command = self->commands; *command; command++)
        if (strcmp((*command)->about->name, word) == 0 &&
            (!self->family || *command == &RECORD_COMMAND))
            self->command = **command;
    if (!self->command.about && !self->family && strcmp(word, "help") != 0)
        self->family = word;
}

static void take_handler(struct completion *self, const char *word)
{
    if (self->handler.plugin)
        unload_handler(&self->handler);
    self->handler = (struct loaded_handler){0};
    load_bundled_handler(&self->handler, word, &(struct error){0});
}

static void take_bare_word(struct completion *self, const char *word)
{
    if (!self->command.about)
        take_command(self, word);
    else if (self->command.about == &ABOUT_RUN)
        take_handler(self, word);
    else if (self->command.about == find_bundled_plugin("timechart") && !strcmp(word, "record"))
        self->command = RECORD_COMMAND;
    else if (!self->action)
        self->action = word;
}

/* ---- What the last word may be ---- */

static void offer_commands(struct completion *self)
{
    for (const pt_plugin *const *plugin = bundled_plugins; *plugin; plugin++) {
        if (!plugin_in_family(*plugin, self->family))
            continue;
        const char *name = (*plugin)->name + (self->family ? strlen(self->family) + 1 : 0);
        const char *word = pt_intern((pt_text){name, strcspn(name, ".")})->data;
        if (!strchr(name, '.'))
            offer(self, word, (*plugin)->summary);
        else if (!strstr(pt_buffer_string(&self->out), intern_format("%s\t\n", word)))
            offer(self, word, NULL);
    }
    for (const struct command *const *command = self->commands; *command; command++)
        if (!self->family || (*command == &RECORD_COMMAND && is_family(self->family)))
            offer(self, (*command)->about->name, (*command)->about->summary);
    if (!self->family)
        offer(self, ABOUT_RUN.name, ABOUT_RUN.summary);
}

static void offer_options(struct completion *self)
{
    if (!self->command.about) {
        offer_list(self, self->family ? "--help" : "--help|--version", '|');
        return;
    }
    offer(self, "--help", "show this help");
    for (size_t i = 0; i < OPTION_LISTS; i++) {
        for (const pt_option *option = option_list(self, i); option && option->name; option++) {
            const char *spelling = intern_format("--%s", option->name);
            if (!option->positional && known_option(self, spelling) == option &&
                strcmp(option->name, "help") != 0)
                offer(self, spelling, option->help);
        }
    }
}

static void offer_events(struct completion *self)
{
    struct listing listing = {.unsupported = true};
    gather_events(&listing, "hw|cache|sw|tracepoint|probe|derived");
    for (size_t i = 0; i < listing.events.count; i++)
        offer(self, listing.events.items[i].name, listing.events.items[i].description);
    free(listing.events.items);
}

/* Its help lists them: "text, json or csv (default: ...)". */
static void offer_formats(struct completion *self, const char *help)
{
    pt_text word;
    for (pt_text rest = {help, strcspn(help, "(;")}; text_split(&rest, ' ', &word);) {
        word.length -= word.length && word.data[word.length - 1] == ',';
        if (word.length && !text_equals(word, "or"))
            offer(self, pt_intern(word)->data, NULL);
    }
}

static void offer_values(struct completion *self, const pt_option *option)
{
    const char *value = option->value_name ?: "";
    if (ends_with(value, ",..."))
        keep_through(self, strrchr(self->typed, ','));
    if (option->choices)
        offer_list(self, option->choices, '|');
    else if (strcmp(value, "FORMAT") == 0)
        offer_formats(self, option->help);
    else if (starts_with(value, "EVENT"))
        offer_events(self);
    else if (starts_with(value, "HANDLER"))
        visit_handlers(offer, self);
    else if (list_contains("FILE|DIR|FOLDER|PROGRAM|BINARY", '|', value))
        pt_put_string(&self->out, ":files\n");
}

static void offer_operands(struct completion *self)
{
    if (!self->command.about) {
        offer_commands(self);
    } else if (self->command.actions && !self->action) {
        offer_list(self, self->command.actions, '|');
    } else {
        if (self->command.about == &ABOUT_RUN || (self->action && !strcmp(self->action, "show")))
            visit_handlers(offer, self);
        pt_put_string(&self->out, ":files\n");
    }
}

static void offer_for_last(struct completion *self, const pt_option *awaiting)
{
    const char *equals = starts_with(self->typed, "--") ? strchr(self->typed, '=') : NULL;
    if (awaiting) {
        offer_values(self, awaiting);
    } else if (equals) {
        const pt_text spelling = {self->typed, (size_t)(equals - self->typed)};
        const pt_option *option = known_option(self, pt_intern(spelling)->data);
        keep_through(self, equals);
        if (option)
            offer_values(self, option);
    } else if (*self->typed == '-') {
        offer_options(self);
    } else {
        offer_operands(self);
    }
}

void complete(const struct command *const *commands, char **words)
{
    struct completion self = {commands, .kept = ""};
    const pt_option *awaiting = NULL; /* the option whose value is next */
    for (; *words && words[1] && strcmp(*words, "--") != 0; words++) {
        const pt_option *option = awaiting ? NULL : known_option(&self, *words);
        if (!awaiting && **words != '-')
            take_bare_word(&self, *words);
        awaiting = option && option->kind != PT_OPTION_FLAG ? option : NULL;
    }
    self.typed = *words ?: "";
    if (*words && words[1])
        pt_put_string(&self.out, ":command\n");
    else
        offer_for_last(&self, awaiting);
    if (self.handler.plugin)
        unload_handler(&self.handler);
    print_help(&self.out);
}
