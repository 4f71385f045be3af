import { breaksIn, lossesIn } from './compatibility.js';

describe('answers', () => {
  const before = { amount: '6.40', review: null, items: [{ id: 'a' }] };

  it('may gain fields at any depth', () => {
    expect(lossesIn(before, { ...before, more: 1, items: [{ id: 'a', more: 1 }] })).toEqual([]);
  });

  it.each([
    [{ amount: '6.4' }, '/amount was "6.40", is "6.4"'],
    [{ review: undefined }, '/review was null, is missing'],
    [{ items: [{ id: 'b' }] }, '/items/0/id was "a", is "b"'],
    [{ items: [{ id: 'a' }, { id: 'a' }] }, '/items had 1 items, has 2'],
  ])('lose something by %j', (change, loss) => {
    expect(lossesIn(before, { ...before, ...change })).toEqual([loss]);
  });
});

describe('an OpenAPI document', () => {
  const reference = (name) => ({ $ref: `#/components/schemas/${name}` });
  const document = () => ({
    paths: {
      '/pay': {
        post: {
          operationId: 'pay',
          summary: 'Pay',
          'x-roles': ['agent', 'admin'],
          parameters: [{ name: 'wait', in: 'query', required: false, schema: { maximum: 60 } }],
          requestBody: { schema: reference('Proposal') },
          responses: { 201: { schema: reference('Payment') } },
        },
      },
    },
    components: {
      schemas: {
        Proposal: {
          properties: { amount: { type: 'string' }, title: { maxLength: 9 } },
          required: ['amount'],
        },
        Payment: {
          properties: { status: { enum: ['paid'] }, next: reference('Payment') },
          required: ['status'],
        },
      },
    },
  });
  const breaksAfter = (change) => {
    const after = document();
    change({ ...after.components.schemas, ...after, operation: after.paths['/pay'].post });
    return breaksIn(document(), after);
  };

  it('breaks by a field that may now be null', () => {
    const nullable = ({ Payment }) =>
      (Payment.properties.status = { anyOf: [{ enum: ['paid'] }, { type: 'null' }] });
    expect(breaksAfter(nullable)).not.toEqual([]);
  });

  it.each([
    ['new wording', ({ operation }) => (operation.summary = 'Propose')],
    ['another order of roles', ({ operation }) => operation['x-roles'].reverse()],
    ['an optional parameter', ({ operation }) => operation.parameters.unshift({ name: 'new' })],
    [
      'a named choice beside a type',
      ({ Proposal }) => (Proposal.properties.amount = { anyOf: [{ type: 'string' }, { const: 'all' }] }),
    ],
    ['a wider limit', ({ Proposal }) => (Proposal.properties.title.maxLength = 10)],
    ['a field that is no longer demanded', ({ Proposal }) => delete Proposal.required],
    ['a new field in an answer', ({ Payment }) => Payment.required.push('new')],
    ['a schema written in place', ({ operation, Proposal }) => (operation.requestBody.schema = Proposal)],
  ])('is not broken by %s', (_, change) => expect(breaksAfter(change)).toEqual([]));

  it.each([
    ['/paths//pay was', ({ paths }) => delete paths['/pay']],
    ['operationId was "pay"', ({ operation }) => (operation.operationId = 'propose')],
    ['x-roles has lost "admin"', ({ operation }) => operation['x-roles'].pop()],
    ['parameters/wait was', ({ operation }) => operation.parameters.pop()],
    ['now demands wait', ({ operation }) => (operation.parameters[0].required = true)],
    ['now demands a body', ({ operation }) => (operation.requestBody.required = true)],
    ['now demands title', ({ Proposal }) => Proposal.required.push('title')],
    ['now demands pattern', ({ Proposal }) => (Proposal.properties.amount.pattern = 'x')],
    ['maxLength was 9, is 8', ({ Proposal }) => (Proposal.properties.title.maxLength = 8)],
    ['properties/title was', ({ Proposal }) => delete Proposal.properties.title],
    ['required has lost "status"', ({ Payment }) => Payment.required.pop()],
    ['the schema Payment is missing', ({ components }) => delete components.schemas.Payment],
  ])('is broken when %s', (message, change) => {
    expect(breaksAfter(change)).toContainEqual(expect.stringContaining(message));
  });
});
