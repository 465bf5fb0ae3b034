import { GraphIcon } from "@primer/octicons-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useNamespace } from "../../api/namespace.ts";
import { Card } from "../../ui/page.tsx";
import { Empty } from "../../ui/states.tsx";

export function NoSetting({ children }: { children: ReactNode }) {
  const action = (
    <Link href={`${useNamespace().base}/scale`} className="button">
      Configure autoscale
    </Link>
  );
  return (
    <Card>
      <Empty icon={GraphIcon} title="No autoscale setting yet" action={action}>
        Choose custom autoscale to make one. {children}
      </Empty>
    </Card>
  );
}
