/** The extension's path, for tools that load it themselves. SQLite adds the suffix. */
export function loadablePath(): string;

/** Gives a connection, such as better-sqlite3's, probrel's SQL functions. */
export function load(connection: { loadExtension(path: string): unknown }): void;
