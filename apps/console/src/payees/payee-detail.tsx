import type { ReactNode } from 'react';
import { API } from '#api';
import type { DirectoryPayee, PayeeVersion } from '#contracts';
import { RAIL_NAMES } from '#words';
import { orReadBack } from '../api/errors.js';
import { get, post } from '../api/http.js';
import { useResource } from '../api/use-resource.js';
import { useIsMe, useMay } from '../shell/caller.js';
import { receiptOfStop } from '../stops/stop-receipt.js';
import { when } from '../text/format.js';
import { Evidence, Reasoning } from '../trace/agent-text.js';
import { Confirm, DialogButton } from '../ui/buttons.js';
import { Facts, Panel, Screen } from '../ui/layout.js';
import { Loaded } from '../ui/loaded.js';
import { Badge, Banner, Quoted } from '../ui/marks.js';
import type { Receipt } from '../ui/receipt.js';
import { Cautions } from './cautions.js';
import { labelOf, oldAccountOf } from './payees.js';
import { PayeeRequest } from './request.js';

export function PayeeDetail({ id }: { id: string }): ReactNode {
  const payee = useResource(API.payees.get({ id }));
  const { data } = payee;
  return (
    <Screen
      title={data?.inForce?.name ?? data?.name ?? 'Payee'}
      about={
        <>
          {data && <Badge {...labelOf(data)} />}{' '}
          <code>
            <Quoted text={id} />
          </code>
        </>
      }
      actions={data && <Controls payee={data} />}
    >
      <Loaded from={payee}>{(found) => <Detail payee={found} />}</Loaded>
    </Screen>
  );
}

function VersionFacts({
  of: { name, account, rail, groups, askedBy, askedAt, joinedBy, review },
}: {
  of: PayeeVersion;
}): ReactNode {
  return (
    <Facts
      of={{
        Name: name,
        Account: (
          <strong>
            <Quoted text={account} />
          </strong>
        ),
        'Paid as': RAIL_NAMES[rail],
        Groups: groups.join(', '),
        Asked: `${askedBy.name} (${askedBy.role}), ${when(askedAt)}`,
        'Also asked for by': joinedBy?.map((each) => each.name).join(', '),
        Answered: review && `${review.by.name}, ${when(review.at)}${review.note ? `: ${review.note}` : ''}`,
      }}
    />
  );
}

function Detail({ payee }: { payee: DirectoryPayee }): ReactNode {
  const { status, inForce, suspension, rejected, reasoning = null, evidence = [] } = payee;
  const text = { reasoning, evidence, salt: null, erased: false };
  return (
    <>
      {suspension && (
        <Banner tone="bad" title={`Suspended by ${suspension.by.name} on ${when(suspension.at)}`}>
          {`${suspension.reason ?? 'No reason was given'}. No mandate pays ${suspension.accounts.join(' or ')} until this payee is asked for and approved with that very account.`}
        </Banner>
      )}
      {payee.stoppedAccounts.map(({ account, by, at, reason }) => (
        <Banner key={account} tone="waiting" title={`${account} stays stopped`}>
          {`${by.name} suspended it on ${when(at)}${reason ? `: ${reason}` : ''}. No mandate pays it until this payee is asked for and approved with that very account.`}
        </Banner>
      ))}
      <Cautions payee={payee} />
      <div className="columns top-aligned">
        {inForce && (
          <Panel title={suspension ? 'Approved before the suspension' : 'In force'}>
            <VersionFacts of={inForce} />
          </Panel>
        )}
        {inForce?.version !== payee.version && (
          <Panel title={status === 'pending' ? 'Asked for' : 'The last request'}>
            <VersionFacts of={payee} />
            {status === 'pending' && <Answers payee={payee} />}
          </Panel>
        )}
      </div>
      {rejected
        .filter(({ version }) => version !== payee.version)
        .map((request) => (
          <Panel key={request.version} title="A rejected request">
            <VersionFacts of={request} />
          </Panel>
        ))}
      {(reasoning || evidence.length > 0) && (
        <Panel title="Why it was asked for" about="As the asker reported it">
          {reasoning && <Reasoning text={text} />}
          {evidence.length > 0 && <Evidence text={text} />}
        </Panel>
      )}
    </>
  );
}

function Answers({ payee }: { payee: DirectoryPayee }): ReactNode {
  const { id, name, account, version, changesAccount, cautions, stillPaying, askedBy, joinedBy = [] } = payee;
  const isMe = useIsMe();
  // The version makes sure that the answer is to the request that was read.
  const answer =
    (verb: 'approve' | 'reject') =>
    async (note?: string): Promise<Receipt> => {
      await orReadBack<unknown>(post(API.payees[verb]({ id, body: { note, version } })), async () => {
        const now = await get(API.payees.get({ id }));
        const answered = verb === 'approve' ? now.inForce : now.rejected[0];
        return answered && answered.version === version && isMe(answered.review?.by);
      });
      return verb === 'approve'
        ? { title: `You approved ${name}`, detail: `It is paid at ${account}.` }
        : { tone: 'quiet', title: `You rejected the request for ${name}` };
    };
  return (
    useMay('approve') && (
      <div className="actions end">
        <Confirm
          verb="Reject"
          question={`Reject the request for ${name}?`}
          look="danger"
          note="optional"
          act={answer('reject')}
        />
        {[askedBy, ...joinedBy].some(isMe) ? (
          <span className="muted">You asked for it, so someone else approves.</span>
        ) : (
          <Confirm
            verb="Approve"
            question={`Approve ${name}?`}
            look="primary"
            note="optional"
            act={answer('approve')}
          >
            <Facts
              of={{ 'Paid until now at': changesAccount && oldAccountOf(payee), 'Will be paid at': account }}
            />
            {cautions.length > 0 && (
              <Banner tone="doubt" title="Look before you approve">
                {cautions.join(' ')}
              </Banner>
            )}
            {changesAccount && (
              <>
                <p>
                  {payee.inForce && 'Its held payments end. '}Payments that are approved already still go to
                  the old account.
                  {stillPaying &&
                    stillPaying.count > 0 &&
                    ' The mandates named on this page will go on paying it.'}
                </p>
                <label className="check">
                  <input type="checkbox" required />I have confirmed the new account with the supplier
                </label>
              </>
            )}
          </Confirm>
        )}
      </div>
    )
  );
}

function Controls({ payee }: { payee: DirectoryPayee }): ReactNode {
  const { id, name, status, inForce } = payee;
  const [mayAsk, maySuspend] = [useMay('askForPayees'), useMay('suspendPayees')];
  const suspend = async (reason?: string): Promise<Receipt> => {
    const suspended = await post(API.payees.suspend({ id, body: { reason } }));
    return receiptOfStop(`You suspended ${name}`, suspended);
  };
  return (
    <>
      {mayAsk && status !== 'pending' && (
        <DialogButton verb={status === 'approved' ? 'Ask for a change' : 'Ask again'}>
          <PayeeRequest payee={payee} />
        </DialogButton>
      )}
      {maySuspend && status !== 'suspended' && (
        <Confirm verb="Suspend" question={`Suspend ${name}?`} look="danger" note="optional" act={suspend}>
          <p>
            Proposals to <Quoted text={(inForce ?? payee).account} /> are refused under every mandate and id,
            its held payments cannot be approved, and its unsent payments and an open request end.
          </p>
        </Confirm>
      )}
    </>
  );
}
