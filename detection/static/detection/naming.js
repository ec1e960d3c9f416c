// Which problem a box belongs to, as the reviewer ticks and unticks them.

/**
 * Boxes whose problem is unticked pass to the one last ticked by hand, if it has none: the same lesions under
 * another name. Otherwise they keep their own, and wait hidden for it to be ticked again.
 * @param {{ condition: string }[]} boxes
 * @param {string[]} ticked
 * @param {string[]} byHand In the order of ticking
 */
export function passBoxesOn(boxes, ticked, byHand) {
  const heir = byHand.findLast((name) => ticked.includes(name) && !boxes.some(({ condition }) => condition === name));
  for (const box of boxes) if (heir && !ticked.includes(box.condition)) box.condition = heir;
}
