import { BillIndex } from './bill-index.js';

it('finds as many bills as are sought, though each is filed twice', () => {
  const index = new BillIndex();
  for (let nth = 0; nth < 10; nth++) {
    const entry = { id: `pay-${nth}`, state: 'counted' };
    for (let times = 0; times < 2; times++) index.add(entry, [7]);
  }
  expect(index.near({}, [{ mark: 7, limit: 8 }])).toHaveLength(8);
});
