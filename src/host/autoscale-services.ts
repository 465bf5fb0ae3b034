import { portalUrl } from "../api/portal/portal-url.ts";
import type { AutoscaleServices } from "../autoscale/contract.ts";
import type { MailSettings } from "../autoscale/notifications/mail-settings.ts";
import type { Addresses } from "./addresses.ts";
import type { Namespaces } from "./namespaces.ts";

/** The namespaces are made with these services and the addresses after them, so both are asked for at each use. */
export function autoscaleServices(
  mail: MailSettings | undefined,
  namespaces: () => Namespaces,
  addresses: () => Addresses | undefined,
): AutoscaleServices {
  return {
    mail,
    setUnits: (name, units) =>
      namespaces().update(name, { revise: (description) => ({ ...description, units }) }),
    metricsOf: (name) => namespaces().find(name)?.metrics,
    holderOf(resourceGroup, settingName) {
      const wanted = `${resourceGroup}/${settingName}`.toLowerCase();
      const holder = namespaces()
        .list()
        .find(
          ({ autoscale: { saved } }) =>
            saved && `${saved.resourceGroup}/${saved.name}`.toLowerCase() === wanted,
        );
      return holder?.description.name;
    },
    linkTo(name) {
      const url = addresses()?.urlOf(
        namespaces()
          .list()
          .find(({ isDefault }) => isDefault) ?? namespaces().get(name),
      );
      return url === undefined ? "" : `${portalUrl(url)}namespaces/${encodeURIComponent(name)}/scale`;
    },
  };
}
