/* A short cut for the commonest kind of table state: a flat record with a few fields.
 *
 * The fields of the current state wait on the Lua stack, so that a fresh copy costs no decoding. A
 * next state with the same names and whole numbers is recognised by the addresses of those names,
 * so that its key costs no sorting. */
#pragma once

#include "binding/keys.h"

enum { RECORD_FIELDS = 8, RECORD_SLOTS = 2 * RECORD_FIELDS };

typedef struct {
  int count;     /* 0 unless the state is such a record */
  bool integers; /* all of its values are */
  const void *address[RECORD_FIELDS];
  Key name[RECORD_FIELDS];
} Record;

/* Puts the names and values of a key in the RECORD_SLOTS slots from `first`, if it is such a
 * record. The key must last, and the slots stay as they are, while the record is in use. */
void record_hold(lua_State *L, Record *record, Key key, int first);

void record_push(lua_State *L, const Record *record, int first);

/* Writes the key of the value at a positive index, unless it is not like the record. */
bool record_encode(lua_State *L, const Record *record, int index, KeyBuffer *buffer);
