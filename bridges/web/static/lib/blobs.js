/** The contents of attached files, kept on this device until they have been sent. */

const STORE = "files";

/** A browser may refuse to store them, as in a private window. @type {Map<string, Blob>} */
const inMemory = new Map();
/** @type {Promise<IDBDatabase> | undefined} */
let database;

/**
 * @param {string} id
 * @param {Blob} blob
 * @returns {Promise<boolean>} whether it will outlast a reload
 */
export function keepBlob(id, blob) {
  inMemory.set(id, blob);
  return transact("readwrite", (store) => store.put(blob, id)).then(Boolean);
}

/**
 * @param {string} id
 * @returns {Promise<Blob | undefined>}
 */
export async function keptBlob(id) {
  return inMemory.get(id) ?? transact("readonly", (store) => store.get(id));
}

/** @param {string} id */
export function dropBlob(id) {
  inMemory.delete(id);
  transact("readwrite", (store) => store.delete(id));
}

/**
 * @template T
 * @param {IDBTransactionMode} mode
 * @param {(store: IDBObjectStore) => IDBRequest<T>} work
 * @returns {Promise<T | undefined>} undefined if it failed
 */
async function transact(mode, work) {
  try {
    database ??= open();
    const transaction = (await database).transaction(STORE, mode);
    const request = work(transaction.objectStore(STORE));
    return await new Promise((resolve, reject) => {
      transaction.addEventListener("complete", () => resolve(request.result));
      transaction.addEventListener("abort", () => reject(transaction.error));
    });
  } catch (error) {
    console.warn(error);
    return undefined;
  }
}

/** @returns {Promise<IDBDatabase>} */
function open() {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open("checkback");
    request.addEventListener("upgradeneeded", () => request.result.createObjectStore(STORE));
    request.addEventListener("success", () => resolve(request.result));
    request.addEventListener("error", () => reject(request.error));
  });
}
