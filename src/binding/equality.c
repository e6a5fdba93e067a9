/* `==` between views compares content, so the two may belong to different models. */
#include <string.h>

#include "binding/view.h"

typedef struct {
  const View *view;
  const Model *model;
  int32_t state;
} Side;

static int32_t matching_position(Side from, int32_t position, Side to) {
  if (from.model->names == to.model->names && from.state == to.state)
    return position;
  if (!from.model->names->actions || !to.model->names->actions)
    return -1;
  int32_t action = labels_translate(to.model->names->actions, from.model->names->actions,
                                    model_action(from.model, from.state, position));
  return model_position(to.model, to.state, action);
}

/* Whether `b` has every entry of `a`. An action that a policy never takes is no entry. */
static bool has_entries(Side a, Side b) {
  const Transitions *t = a.model->transitions;
  if (is_terminal(t, a.state))
    return true;
  for (int32_t position = 0; position < pair_count(t, a.state); position++) {
    double entry = pair_entry(a.view, t, a.state, position);
    if (entry == 0 && is_policy(a.view))
      continue;
    int32_t match = matching_position(a, position, b);
    if (match < 0 || pair_entry(b.view, b.model->transitions, b.state, match) != entry)
      return false;
  }
  return true;
}

static bool states_agree(Side a, Side b) {
  if (a.view->kind == VIEW_VALUES)
    return a.view->number[a.state] == b.view->number[b.state];
  return has_entries(a, b) && has_entries(b, a);
}

static bool same_content(Side a, Side b) {
  if (a.view->kind == VIEW_Q_ROW)
    return states_agree(a, b);
  int32_t states = a.model->transitions->states;
  if (states != b.model->transitions->states)
    return false;
  if (a.view->choice && b.view->choice && a.model->names == b.model->names)
    return memcmp(a.view->choice, b.view->choice, (size_t)states * sizeof(int32_t)) == 0;
  if (a.view->kind == VIEW_VALUES && a.model->names == b.model->names &&
      memcmp(a.view->number, b.view->number, (size_t)states * sizeof(double)) == 0)
    return true;
  for (a.state = 0; a.state < states; a.state++) {
    b.state = matching_state(a.model, a.state, b.model);
    if (b.state < 0 || !states_agree(a, b))
      return false;
  }
  return true;
}

int views_equal(lua_State *L) {
  const View *a = test_view(L, 1), *b = test_view(L, 2);
  bool comparable = a && b && (a->kind == b->kind || (is_policy(a) && is_policy(b)));
  lua_pushboolean(L, comparable && same_content((Side){a, view_model(L, 1), a->state},
                                                (Side){b, view_model(L, 2), b->state}));
  return 1;
}
