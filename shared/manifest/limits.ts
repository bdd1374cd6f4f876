export const MAX_NODES = 1000;
export const MAX_FIELDS = 5000;
