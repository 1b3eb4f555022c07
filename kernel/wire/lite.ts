// What JupyterLite's page and the kernel's workers say to each other.

/** The first message to the kernel's worker. The rest are Jupyter's. */
export interface LiteSetup {
  /** The notebook's folder among the site's files. */
  folder: string;
  /** A request to this address reaches the page, through JupyterLite's service worker. */
  driveUrl: string;
  /** Tells this kernel's requests from those of others. */
  driveId: string;
}

/** The site's files. Paths start at the site's top, and contents are in base64. */
export interface Drive {
  describe(path: string): { folder: boolean; stamp: string } | undefined;
  list(folder: string): string[];
  read(path: string): string;
  write(path: string, content: string): void;
  makeFolder(path: string): void;
  remove(path: string): void;
}

export interface DriveCall {
  method: keyof Drive;
  args: [path: string, content: string];
}

export interface DriveAnswer {
  value?: unknown;
  error?: string;
}
