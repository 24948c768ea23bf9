/** The seconds in a duration such as "1h30m". */
export function parseDuration(text: string): number {
  const match = text.match(/^(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)?$/);
  if (!text || !match) throw new RangeError(`not a duration: ${text}`);
  return match.slice(1).reduce((total, amount) => total * 60 + Number(amount ?? 0), 0);
}
