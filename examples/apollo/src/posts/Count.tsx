import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

import { shortCount } from "../words";

/** An icon and a number. Screen readers get the label too. */
export function Count(props: { icon: LucideIcon; label: string; count: number }): ReactNode {
  return (
    <>
      <props.icon />
      <span className="unseen">{props.label}</span> {props.count > 0 && shortCount(props.count)}
    </>
  );
}
