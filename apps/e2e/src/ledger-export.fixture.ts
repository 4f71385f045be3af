/** The ledger's events of one type, and of one agent if that is given. */
export async function exportedEvents(outlay, name, agent?) {
  const lines = (await outlay.admin.get('/v1/ledger/export')).bytes.toString().trimEnd().split('\n');
  return lines
    .map((line) => JSON.parse(line).event)
    .filter(
      (event) =>
        event?.type.startsWith(`outlay.${name}.`) &&
        (!agent || (event.data.agent ?? event.data.by?.name) === agent.mandate.agent),
    );
}
