#include "solve/backend.h"

#include "solve/soft.h"

Status open_backend(const Restricted *source, const SolveOptions *options, const Host *host,
                    bool repeated, Backend **backend, Error *error) {
  if (options->opener)
    return options->opener->open(options->opener, source, host, repeated, backend, error);
  if (options->temperature > 0 && !source->policy.choice)
    return open_soft(source, options, host, backend, error);
  return open_threads(source, host, repeated, backend, error);
}
