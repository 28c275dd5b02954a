// What the server wrote into the page.

/**
 * @typedef {{ url: string, integrity: string }} Asset
 *
 * @typedef {object} Settings
 * @property {string[]} examples
 * @property {Asset[]} assets In loading order.
 * @property {{ name: string, password: string } | null} demo
 */

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function elementById(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`The page has no ${type.name} #${id}.`);
  return element;
}

/** @type {Settings} */
export const settings = JSON.parse(elementById("settings", HTMLElement).textContent);
