export function Logo() {
  return (
    <span className="logo">
      <svg viewBox="0 0 32 32" aria-hidden="true">
        <rect width="32" height="32" rx="8" fill="#0b7268" />
        <path d="M7 11h11M12 16h13M7 21h11" stroke="#fff" strokeWidth="3" strokeLinecap="round" />
      </svg>
      Busway
    </span>
  );
}
