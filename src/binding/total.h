/* Undiscounted questions, as the binding puts them. */
#pragma once

#include "binding/binding.h"
#include "total/total.h"

/* The question of the total reward of the model at `index`. It lasts while what it pushes does. */
Question push_question(lua_State *L, int index);
