export const PEOPLE_VIEWS = [];
