import { storedVar } from "./stored";

export const MARKINGS = ["whenShown", "oneByOne"] as const;

/** When this device marks notifications as read. */
export const marking = storedVar<string>("marking", MARKINGS[0]);
