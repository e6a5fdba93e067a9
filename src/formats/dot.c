#include "formats/dot.h"

#include <math.h>
#include <stdlib.h>

#include "formats/cell.h"
#include "model/rates.h"

/* Within quotes Graphviz acts on backslashes and on entities. */
static void write_name(FILE *file, const Labels *labels, int32_t label) {
  KeyBuffer buffer;
  char room[LABEL_ROOM];
  Cell text = key_shown(labels_key(labels, label, &buffer), room);
  for (size_t i = 0; i < text.length; i++) {
    uint8_t c = (uint8_t)text.text[i];
    if (c == '"' || c == '\\' || c == '\n')
      (void)fprintf(file, "\\%c", c == '\n' ? 'n' : c);
    else if (c == '&')
      (void)fputs("&amp;", file);
    else
      putc_unlocked(c < ' ' ? ' ' : c, file);
  }
}

/* A graph is for people, so five digits are enough. Both conversions use the same locale. */
static void write_rounded(FILE *file, double number) {
  char text[32];
  (void)snprintf(text, sizeof text, "%.5g", number);
  double rounded = strtod(text, NULL);
  write_number(file, isfinite(rounded) ? rounded : number);
}

static void write_payment(FILE *file, double amount) {
  if (amount == 0)
    return;
  (void)fputs(" (", file);
  write_rounded(file, amount);
  putc_unlocked(')', file);
}

static void write_state(FILE *file, const Model *model, int32_t state) {
  bool terminal = is_terminal(model->transitions, state);
  (void)fprintf(file, "  s%d [label=\"", state);
  write_name(file, model->names->states, state);
  write_payment(file,
                terminal ? model->reward->expected[model->transitions->first_pair[state]] : 0);
  (void)fputs(terminal ? "\", peripheries=2];\n" : "\"];\n", file);
}

static void write_pair(FILE *file, const Model *model, int32_t state, int32_t position) {
  long long pair = model->transitions->first_pair[state] + position;
  Step step = model_step(model, pair);
  const Labels *actions = model->names->actions;
  if (model->continuous && step_rate(&step) == 0)
    return;
  bool forks = actions && (step.end - step.first > 1 || model->continuous);
  if (forks) {
    (void)fprintf(file, "  a%lld [shape=point];\n  s%d -> a%lld [arrowhead=none, label=\"", pair,
                  state, pair);
    write_name(file, actions, model_action(model, state, position));
    (void)fputs("\"];\n", file);
  }
  for (int64_t entry = step.first; entry < step.end; entry++) {
    (void)fprintf(file, "  %c%lld -> s%d [label=\"", forks ? 'a' : 's', forks ? pair : state,
                  step.rows->successor[entry]);
    if (actions && !forks)
      write_name(file, actions, model_action(model, state, position));
    else
      write_rounded(file, step.rows->probability[entry]);
    write_payment(file, (model->continuous ? step_lump : step_pays)(&step, model->reward, entry));
    (void)fputs("\"];\n", file);
  }
}

Status dot_write(FILE *file, const Model *model, const Host *host, Error *error) {
  const Transitions *t = model->transitions;
  (void)fputs("digraph model {\n  rankdir=LR;\n", file);
  for (int32_t state = 0; state < t->states && !ferror(file); state++) {
    if (host_interrupted(host))
      return fail_interrupted(error);
    write_state(file, model, state);
    for (int32_t i = 0; i < pair_count(t, state) && !is_terminal(t, state); i++)
      write_pair(file, model, state, i);
  }
  for (int32_t i = 0; i < model->start.count; i++)
    (void)fprintf(file, "  s%d [style=bold];\n", model->start.state[i]);
  (void)fputs("}\n", file);
  return STATUS_OK;
}
