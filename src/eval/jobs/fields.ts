// Typed reads of parsed JSON, in which a value of the wrong type counts as absent. A schema would say the same, but
// these run for every field of every trial, and valibot took longer over a result than parsing it did.

export type Fields = Readonly<Record<string, unknown>>;

export const isFields = (value: unknown): value is Fields => typeof value === "object" && value !== null;

const NONE: Fields = {};

export const fields = (value: unknown): Fields => (isFields(value) ? value : NONE);
export const list = (value: unknown): Fields[] => (Array.isArray(value) ? value.map(fields) : []);
export const text = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);
export const number = (value: unknown): number | undefined => (typeof value === "number" ? value : undefined);
