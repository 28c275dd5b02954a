import { storedVar } from "./stored";

/** Null follows the system. */
export const theme = storedVar<"light" | "dark" | null>("theme", null);

export function switchTheme(): void {
  const isDark = theme() ? theme() === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  theme(isDark ? "light" : "dark");
}
