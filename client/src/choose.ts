// A choice shows at once, and goes back if the server refuses.

import type { Modifier, Modifiers } from "@apollo/client/cache";

import type { Tidings } from "./connect.js";

export interface Choice {
  /** The field that holds it, and what that is to be. */
  field: string;
  value: unknown;
  /** How it changes the object's other fields. */
  effects: Modifiers;
  request(): Promise<unknown>;
}

interface Pending extends Choice {
  /** The cache's optimistic layer that shows it. */
  layer?: string;
  settled?: Promise<void>;
}

/** What the viewer last chose for each object whose requests are under way. */
const choices = new WeakMap<Tidings, Map<string, Pending>>();
let layerCount = 0;

/** One request at a time for an object, so that the last choice is the one that stays. */
export function choose(
  tidings: Tidings,
  __typename: string,
  id: string,
  choice: Choice,
): Promise<void> {
  const { apollo } = tidings.cache;
  const underWay = choices.get(tidings) ?? new Map<string, Pending>();
  const last: Pending = underWay.get(id) ?? { ...choice };
  choices.set(tidings, underWay.set(id, last));

  const modify = (fields: Modifiers | Modifier<unknown>): boolean =>
    apollo.modify({ id: apollo.identify({ __typename, id }), fields });
  const removeOptimistic = last.layer;
  Object.assign(last, choice, { layer: `Tidings ${layerCount++}` });
  apollo.batch({
    optimistic: last.layer,
    removeOptimistic,
    update() {
      // Apollo runs this again when an earlier layer goes, and would keep reading what it last wrote.
      modify((_, { INVALIDATE }) => INVALIDATE);
      modify({ ...choice.effects, [choice.field]: () => choice.value });
    },
  });

  function isStored(): boolean {
    let stored = last.value;
    modify({ [last.field]: (value) => (stored = value) });
    return stored === last.value;
  }
  async function send(): Promise<void> {
    try {
      // An answer that the cache could not put in order is asked for once more, or the field would flicker.
      for (let sent, spare = 1; sent !== last.value || (!isStored() && spare--);) {
        sent = last.value;
        await last.request();
      }
    } finally {
      underWay.delete(id);
      apollo.removeOptimistic(last.layer!);
    }
  }
  return (last.settled ??= send());
}
