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
