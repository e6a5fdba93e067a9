#include "formats/csv_rows.h"
#include "formats/rules.h"

static Status add_rewards(const CsvOptions *options, Sheet *sheet, Error *error) {
  Sheet rewards = {0};
  Error cause;
  Status status = sheet_read(&options->rewards, options, &rewards, &cause);
  if (status == STATUS_OK)
    status = rules_pay(&sheet->table, &rewards.table, rewards.has_rules, &cause);
  if (status == STATUS_OK && sheet->pays && sheet->costs != rewards.costs)
    status = fail(&cause, "one of the two files has rewards and the other costs");
  if (status != STATUS_OK)
    fail(error, "in its rewards %.300s: %s", options->rewards.path, cause.message);
  sheet->costs = rewards.costs;
  sheet_release(&rewards);
  return status;
}

static Status read_model(const CsvOptions *options, Sheet *sheet, Model **model, Error *error) {
  TRY(sheet_read(&options->transitions, options, sheet, error));
  TRY(table_number(&sheet->table, &options->host, error));
  if (sheet->has_rules)
    TRY(rules_expand(&sheet->table, error));
  if (options->rewards.path)
    TRY(add_rewards(options, sheet, error));
  TableOptions building = {
      .terminal = options->terminal,
      .rowless_are_terminal = options->rowless_are_terminal || sheet->rowless_are_terminal,
      .normalize = options->normalize || sheet->counted,
      .minimise = options->direction ? options->direction < 0 : sheet->costs,
      .measures = (const char *const *)sheet->measures,
      .host = options->host,
  };
  return table_build(&sheet->table, &building, model, error);
}

Status csv_read(const CsvOptions *options, Model **model, Error *error) {
  Sheet sheet = {0};
  *model = NULL;
  Status status = read_model(options, &sheet, model, error);
  sheet_release(&sheet);
  return status;
}

static void write_label_cell(FILE *file, const Labels *labels, int32_t label) {
  KeyBuffer buffer;
  write_key_cell(file, labels_key(labels, label, &buffer));
}

static void write_headings(FILE *file, const Model *model) {
  (void)fprintf(file, "state,%snext,probability,%s", model->names->actions ? "action," : "",
                model->minimise ? "cost" : "reward");
  for (int32_t i = 0; i < model->measure_count; i++) {
    const char *name = model->measures[i].name;
    putc_unlocked(',', file);
    write_text_cell(file, MEASURE_PREFIX, (Cell){name, strlen(name)});
  }
  putc_unlocked('\n', file);
}

static void write_terminal(FILE *file, const Model *model, int32_t state) {
  int64_t pair = model->transitions->first_pair[state];
  write_label_cell(file, model->names->states, state);
  (void)fputs(model->names->actions ? ",,," : ",,", file);
  for (int32_t i = -1; i < model->measure_count; i++) {
    putc_unlocked(',', file);
    write_number(file, (i < 0 ? model->reward : model->measures[i].payoff)->expected[pair]);
  }
  putc_unlocked('\n', file);
}

static void write_pair(FILE *file, const Model *model, int32_t state, int32_t position) {
  const Names *names = model->names;
  Step step = model_step(model, model->transitions->first_pair[state] + position);
  for (int64_t entry = step.first; entry < step.end; entry++) {
    write_label_cell(file, names->states, state);
    putc_unlocked(',', file);
    if (names->actions) {
      write_label_cell(file, names->actions, model_action(model, state, position));
      putc_unlocked(',', file);
    }
    write_label_cell(file, names->states, step.rows->successor[entry]);
    putc_unlocked(',', file);
    write_number(file, step.rows->probability[entry]);
    for (int32_t i = -1; i < model->measure_count; i++) {
      putc_unlocked(',', file);
      write_number(file,
                   step_pays(&step, i < 0 ? model->reward : model->measures[i].payoff, entry));
    }
    putc_unlocked('\n', file);
  }
}

Status csv_write(FILE *file, const Model *model, const Host *host, Error *error) {
  const Transitions *t = model->transitions;
  write_headings(file, model);
  for (int32_t state = 0; state < t->states && !ferror(file); state++) {
    if (host_interrupted(host))
      return fail_interrupted(error);
    if (is_terminal(t, state))
      write_terminal(file, model, state);
    else
      for (int32_t position = 0; position < pair_count(t, state); position++)
        write_pair(file, model, state, position);
  }
  return STATUS_OK;
}
