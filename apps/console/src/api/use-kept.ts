import { useLocation, useNavigate } from 'react-router';

/** State that belongs to this entry of the browser's history, so that Back and a reload return to it. */
export function useKept<Value>(name: string, initial: Value): [Value, (value: Value) => void] {
  const location = useLocation();
  const navigate = useNavigate();
  const all = location.state as Readonly<Record<string, Value>> | null;
  const keep = (value: Value): void =>
    void navigate({ search: location.search }, { replace: true, state: { ...all, [name]: value } });
  return [all?.[name] ?? initial, keep];
}
