const PAGE_SIZE = 250;

/** Peeks until the queue ends, or until more than `expectedCount` have been found. */
export async function peekAll(receiver, { fromSequenceNumber, expectedCount }) {
  const found = [];
  let page = await receiver.peekMessages(PAGE_SIZE, { fromSequenceNumber });
  while (page.length > 0 && found.length <= expectedCount) {
    found.push(...page);
    page = await receiver.peekMessages(PAGE_SIZE);
  }
  return found;
}
