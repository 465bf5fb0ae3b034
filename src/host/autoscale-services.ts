import { queryMetrics } from "../api/host/errands.ts";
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
    metricsOf(name) {
      const namespace = namespaces().find(name);
      return namespace && { query: (query) => namespaces().atOwner(namespace, queryMetrics, query) };
    },
    async holderOf(resourceGroup, settingName) {
      const wanted = `${resourceGroup}/${settingName}`.toLowerCase();
      const all = namespaces().list();
      const settings = await Promise.all(all.map((namespace) => namespaces().fleet.settingOf(namespace)));
      const index = settings.findIndex(
        (saved) => saved && `${saved.resourceGroup}/${saved.name}`.toLowerCase() === wanted,
      );
      return all[index]?.description.name;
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
