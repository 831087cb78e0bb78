export const READS_VIEWS = [];
export const readersLink = () => null;
