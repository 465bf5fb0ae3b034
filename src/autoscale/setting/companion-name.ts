/** Azure's portal names a profile's companion in JSON, and shows the name inside. */

interface CompanionName {
  /** The profile that it is a copy of. */
  readonly name: string;
  /** The profile that it ends. */
  readonly for: string;
}

export function parseCompanionName(profileName: string): CompanionName | undefined {
  if (!profileName.includes("{")) return undefined;
  try {
    const parsed = JSON.parse(profileName);
    return typeof parsed.name === "string" && typeof parsed.for === "string" ? parsed : undefined;
  } catch {
    return undefined;
  }
}

export function displayName({ name }: { readonly name: string }): string {
  return parseCompanionName(name)?.name ?? name;
}
